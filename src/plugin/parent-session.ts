import { writeSync } from "node:fs";
import type { AgentToolContext, Message, PluginSetupContext } from "@cline/shared";
import { openProject } from "../app/project.ts";
import { SessionCrew } from "../app/session-crew.ts";
import { appOfPlugin } from "../cline/files/parent-app.ts";
import type { Paths } from "../cline/files/paths.ts";
import { readManifest } from "../cline/files/user-files.ts";
import { asPlainPrompt, holdsReceipt, toSavedMessage } from "../cline/messages/history.ts";
import { callerOf } from "../cline/messages/parent.ts";
import { isTerminalInLineMode } from "../system/terminal-mode.ts";
import type { ToolName } from "../tools/definitions.ts";
import { failure } from "../tools/run-tool.ts";
import { resumeOf } from "../view/table.ts";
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
  readonly #keepAwake: KeepAwake;
  readonly #crew: SessionCrew;

  constructor(options: SessionOptions) {
    this.#options = options;
    const { conversation, paths, context, resolveSdk, log } = options;
    const cwd = context.cwd ?? process.cwd();
    const workspace = context.workspaceInfo?.rootPath ?? cwd;
    const app = appOfPlugin(context.client);
    const project = openProject({ paths, cwd, workspace, env: process.env, resolveSdk, log, app });
    const steer = (text: string) =>
      context.emitEvent?.("steer_message", { sessionId: conversation, prompt: asPlainPrompt(text, project.workspace) });
    this.#crew = new SessionCrew(project, conversation, steer);
    this.#keepAwake = new KeepAwake(process.env, this.#crew, steer, log);
    // One stray rejection would otherwise switch the plugin off.
    process.on("unhandledRejection", options.log);
  }

  warmUp(): void {
    this.#crew.warmUp();
  }

  async runTool(name: ToolName, input: unknown, call: AgentToolContext): Promise<object> {
    const { conversation, paths } = this.#options;
    // Cline's own subagents get our tools too, and would take the results that are owed to the main agent.
    if (call.snapshot?.parentAgentId && /subagent|workflow/.test(name))
      return failure("Only the main agent has a crew.");
    const manifest = readManifest(paths, conversation);
    return this.#keepAwake.during(() =>
      this.#crew.runTool(name, input, {
        caller: callerOf(conversation, input, call, manifest),
        transcript: () => (call.snapshot?.messages ?? []).map(toSavedMessage),
        defaultWaitSeconds: manifest?.interactive ? INTERACTIVE_WAIT_SECONDS : undefined,
        // Only a host that runs plugins in a subprocess leaves out `cwd`.
        longestWaitSeconds: call.cwd === undefined ? SUBPROCESS_WAIT_SECONDS : undefined,
      }),
    );
  }

  runCommand(input: string): Promise<string> {
    return this.#keepAwake.during(async () => runSlashCommand(input, this.#crew.forUser()));
  }

  /** Brings an idle, resumed parent what it missed. */
  async wake(): Promise<void> {
    if (!this.#crew.isOpen) await this.observe([]);
  }

  /** Sees a request of the parent before it is sent. */
  observe(messages: readonly Message[]): Promise<void> {
    return this.#keepAwake.during(async () => this.#crew.observe((receipt) => holdsReceipt(messages, receipt)));
  }

  async dispose(): Promise<void> {
    this.#keepAwake.stop();
    const lines = (await this.#crew.dispose()).flatMap((run) => resumeOf(run, "crew"));
    if (lines.length === 0) return;
    const isOneShot = readManifest(this.#options.paths, this.#options.conversation)?.interactive === false;
    // A TUI that quits has given its terminal back by now. A worker's own stream would not be flushed before it is ended.
    if (isOneShot || isTerminalInLineMode()) writeSync(2, lines.map((line) => `crew: ${line}\n`).join(""));
  }
}
