import { existsSync } from "node:fs";
import type { AgentToolContext, Message, PluginSetupContext } from "@cline/shared";
import { openCrew, openRunner } from "../app/open-crew.ts";
import { openSite } from "../app/project.ts";
import { appOfPlugin } from "../cline/files/parent-app.ts";
import type { Paths } from "../cline/files/paths.ts";
import { readManifest, readSavedHistory } from "../cline/files/user-files.ts";
import { asPlainPrompt, holdsReceipt, savedHistoryHolds, toSavedMessage } from "../cline/messages/history.ts";
import { callerOf } from "../cline/messages/parent.ts";
import type { Crew } from "../crew/crew.ts";
import { isConversationId } from "../handoff/store.ts";
import { Ledger } from "../ledger/ledger.ts";
import { loadSettings } from "../settings/load.ts";
import type { ToolName } from "../tools/definitions.ts";
import { failure, runTool } from "../tools/run-tool.ts";
import { KeepAwake } from "./keep-awake.ts";
import { runSlashCommand } from "./slash-command.ts";

/** A person cannot be heard while a wait lasts, so in their sessions it ends by itself. */
const INTERACTIVE_WAIT_SECONDS = 600;
/** Older hosts ignore a tool's `timeoutMs`, and after 60 s kill the subprocess with all its children. */
const SUBPROCESS_WAIT_SECONDS = 45;

export interface SessionOptions {
  resolveSdk(): string;
  conversation: string;
  paths: Paths;
  context: PluginSetupContext;
  log(error: unknown): void;
}

/** Wires one Cline session to its crew. */
export class ParentSession {
  readonly #options: SessionOptions;
  readonly #place: ReturnType<typeof openSite>;
  readonly #keepAwake: KeepAwake;
  readonly #runner: ReturnType<typeof openRunner>;
  #crew?: Crew;

  constructor(options: SessionOptions) {
    this.#options = options;
    const { paths, context, resolveSdk, log } = options;
    const cwd = context.cwd ?? process.cwd();
    const workspace = context.workspaceInfo?.rootPath ?? cwd;
    const app = appOfPlugin(context.client);
    this.#place = openSite({ paths, cwd, workspace, env: process.env, resolveSdk, log, app });
    this.#runner = openRunner({ place: this.#place, paths, env: process.env, resolveSdk });
    this.#keepAwake = new KeepAwake(
      process.env,
      () => this.#crew,
      (text) => this.#steer(text),
      options.log,
    );
    // One stray rejection would otherwise switch the plugin off.
    process.on("unhandledRejection", options.log);
  }

  warmUp(): void {
    this.#runner.warmUp();
  }

  async runTool(name: ToolName, input: unknown, call: AgentToolContext): Promise<object> {
    const { conversation, paths } = this.#options;
    // Cline's own subagents get our tools too, and would take the results that are owed to the main agent.
    if (call.snapshot?.parentAgentId && /subagent|workflow/.test(name))
      return failure("Only the main agent has a crew.");
    const manifest = readManifest(paths, conversation);
    return this.#keepAwake.during(() =>
      runTool(name, input, {
        caller: callerOf(conversation, input, call, manifest),
        site: this.#place.site,
        workflowCatalog: this.#place.workflowCatalog,
        crew: () => this.#freshCrew(),
        transcript: () => (call.snapshot?.messages ?? []).map(toSavedMessage),
        defaultWaitSeconds: manifest?.interactive ? INTERACTIVE_WAIT_SECONDS : undefined,
        // Only a host that runs plugins in a subprocess leaves out `cwd`.
        longestWaitSeconds: call.cwd === undefined ? SUBPROCESS_WAIT_SECONDS : undefined,
      }),
    );
  }

  runCommand(input: string): Promise<string> {
    return this.#keepAwake.during(async () => runSlashCommand(input, this.#freshCrew(), this.#options.conversation));
  }

  /** Brings an idle, resumed parent what it missed. */
  async wake(): Promise<void> {
    if (!this.#crew) await this.observe([]);
  }

  /** Sees a request of the parent before it is sent. */
  observe(messages: readonly Message[]): Promise<void> {
    return this.#keepAwake.during(async () => {
      const isInRequest = (receipt: string) => holdsReceipt(messages, receipt);
      if (!this.#crew && existsSync(this.#options.paths.ledger)) this.#freshCrew(isInRequest);
      this.#crew?.pusher?.observe(isInRequest);
    });
  }

  async dispose(): Promise<void> {
    this.#keepAwake.stop();
    await (this.#crew ?? this.#runner).dispose();
    this.#crew?.ledger.close();
  }

  /** The crew, with no dead process's run shown as active. Its first use picks up what an earlier worker left. */
  #freshCrew(isInRequest = (_receipt: string) => false): Crew {
    const isFirstUse = !this.#crew;
    const crew = this.#crew ?? this.#openCrew();
    crew.ledger.recover();
    this.#crew = crew;
    if (isFirstUse) {
      const { conversation, paths } = this.#options;
      const saved = readSavedHistory(paths, conversation);
      if (saved)
        crew.ledger.notices.reconcile(
          conversation,
          (receipt) => isInRequest(receipt) || savedHistoryHolds(saved, receipt),
        );
      crew.resume();
    }
    return crew;
  }

  #openCrew(): Crew {
    const { conversation, paths, log } = this.#options;
    if (!isConversationId(conversation)) throw new Error(`"${conversation}" is not a valid conversation id.`);
    const ledger = new Ledger(paths);
    return openCrew({
      conversation,
      place: this.#place,
      paths,
      env: process.env,
      runner: this.#runner,
      ledger,
      settings: () => loadSettings(this.#place.sources),
      steer: (text) => this.#steer(text),
      onFault: log,
    });
  }

  #steer(text: string): void {
    const { conversation, context } = this.#options;
    context.emitEvent?.("steer_message", {
      sessionId: conversation,
      prompt: asPlainPrompt(text, this.#place.site.workspace),
    });
  }
}
