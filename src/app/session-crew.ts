import { existsSync } from "node:fs";
import { readSavedHistory } from "../cline/files/user-files.ts";
import type { Crew } from "../crew/crew.ts";
import { isConversationId } from "../handoff/store.ts";
import { Ledger } from "../ledger/ledger.ts";
import type { ToolContext } from "../tools/context.ts";
import type { ToolName } from "../tools/definitions.ts";
import { runTool } from "../tools/run-tool.ts";
import { hostCrew, openRunner } from "./host-crew.ts";
import type { OpenProject } from "./project.ts";
import { type RunSummary, summaryOf } from "./reading/summary.ts";
import { RunControl } from "./run-control.ts";

/** What a face knows of one call of a tool. */
export type ToolCall = Omit<ToolContext, "project" | "workflowCatalog" | "crew" | "child">;

/** The crew of one Cline session. It opens the ledger only once something needs it. */
export class SessionCrew {
  readonly #project: OpenProject;
  readonly #conversation: string;
  readonly #steer: (text: string) => void;
  readonly #runner: ReturnType<typeof openRunner>;
  #crew?: Crew;

  /** `steer` puts a message into the conversation. */
  constructor(project: OpenProject, conversation: string, steer: (text: string) => void) {
    this.#project = project;
    this.#conversation = conversation;
    this.#steer = steer;
    this.#runner = openRunner(project);
  }

  get isOpen(): boolean {
    return this.#crew !== undefined;
  }

  get isBusy(): boolean {
    return this.#crew?.isBusy ?? false;
  }

  warmUp(): void {
    this.#runner.warmUp();
  }

  setAutoResume(on: boolean): void {
    this.#crew?.setAutoResume(on);
  }

  runTool(name: ToolName, input: unknown, call: ToolCall): Promise<object> {
    const project = this.#project;
    const { workflowCatalog } = project;
    return runTool(name, input, { ...call, project, workflowCatalog, crew: () => this.#fresh() });
  }

  /** The session's runs, for `/crew`. */
  forUser(): RunControl {
    return new RunControl(this.#project.options, { conversation: this.#conversation }, this.#fresh());
  }

  /** Learns which deliveries a request of the parent holds. */
  observe(isInRequest: (receipt: string) => boolean): void {
    if (!this.#crew && existsSync(this.#project.options.paths.ledger)) this.#fresh(isInRequest);
    this.#crew?.pusher?.observe(isInRequest);
  }

  /** Returns the runs that were at work here, as they have ended. */
  async dispose(): Promise<RunSummary[]> {
    const ledger = this.#crew?.ledger;
    const hosted = ledger?.runs.active().filter(({ id }) => this.#crew?.hosts(id)) ?? [];
    await (this.#crew ?? this.#runner).dispose();
    const ended = ledger ? hosted.map(({ id }) => summaryOf(ledger, ledger.runs.get(id))) : [];
    ledger?.close();
    return ended;
  }

  /** The crew, with no dead process's run shown as active. Its first use picks up what an earlier worker left. */
  #fresh(isInRequest = (_receipt: string) => false): Crew {
    const [project, conversation] = [this.#project, this.#conversation];
    const { paths } = project.options;
    if (!isConversationId(conversation)) throw new Error(`"${conversation}" is not a valid conversation id.`);
    const crew =
      this.#crew ??
      hostCrew({ conversation, project, runner: this.#runner, ledger: new Ledger(paths), steer: this.#steer });
    crew.ledger.recover();
    if (this.#crew) return crew;
    this.#crew = crew;
    const saved = readSavedHistory(paths, conversation);
    if (saved) crew.ledger.notices.reconcile(conversation, (it) => isInRequest(it) || project.historyHolds(saved, it));
    crew.resume();
    return crew;
  }
}
