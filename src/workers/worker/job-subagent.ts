import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../../context/messages.ts";
import { enqueue } from "../../crew/admission/admit.ts";
import { userCaller } from "../../crew/caller.ts";
import type { Runner } from "../../crew/child/runner.ts";
import type { Crew } from "../../crew/crew.ts";
import { modelName } from "../../crew/models/choice.ts";
import { isActive, type Model, type Run, type Spending } from "../../ledger/run.ts";
import type { RunSpec } from "../../ledger/spec.ts";
import { tighterSandbox } from "../../settings/sandbox.ts";
import type { Settings } from "../../settings/schema.ts";
import { oneLine } from "../../text/clip.ts";
import type { WorktreeLocation } from "../../worktree/worktree.ts";
import type { JobBrief, JobReport } from "../protocol.ts";
import type { FetchedJob } from "./worker-repository.ts";

const LOOK_EVERY_MS = 50;
/** How the conversation of each job begins, in the worker's own ledger. */
export const JOB_CONVERSATION = "job-";
const REPORTED_EVENTS = ["check", "paused", "deny"];

export interface OpenCrew {
  /** A crew for the project in `folder`, whose settings are passed through `change`. */
  crewIn(
    place: { folder: string; gitSettings: Record<string, string> },
    conversation: string,
    runner: Runner,
    change: (own: Settings) => Settings,
  ): Crew;
  usualModel(): Model;
}

/** A job as an ordinary subagent of this machine, so that its guard, sandbox and ceilings apply. */
export class JobSubagent {
  readonly #id: string;
  readonly #brief: JobBrief;
  readonly #crew: Crew;
  readonly #notes: string[] = [];
  readonly #firstEvent: number;
  #isStopped = false;

  constructor(
    { brief, gitSettings }: FetchedJob,
    worktree: WorktreeLocation,
    spentBefore: Spending,
    runner: Runner,
    host: OpenCrew,
  ) {
    const { id, path } = worktree;
    const conversation = JOB_CONVERSATION + id;
    const crew = host.crewIn({ folder: path, gitSettings }, conversation, runner, (own) => ({
      ...own,
      sandbox: tighterSandbox(brief.sandbox, own.sandbox, () => {}),
      prices: { ...own.prices, ...brief.prices },
      worktrees: { ...own.worktrees, prepare: brief.prepare ?? own.worktrees.prepare },
    }));
    [this.#id, this.#brief, this.#crew] = [id, brief, crew];
    const { ledger, project } = crew;
    const context = crew.admissionContext(userCaller(conversation));
    const isSetUp = ({ providerId }: Model) => project.providers().has(providerId);
    const { providerId, modelId } = isSetUp(brief.model) ? brief.model : host.usualModel();
    const model = { providerId, modelId };
    if (!isSetUp(brief.model))
      this.#notes.push(`${brief.model.providerId} is not set up there, so it used ${modelName(model)}.`);
    const spec: RunSpec = {
      ...brief.spec,
      cwd: join(path, brief.spec.cwd),
      worktree,
      // Their requests would pass the share side by side, and their worktrees would stay here.
      access: { ...brief.spec.access, subagents: false },
      detached: true,
      fallbacks: brief.spec.fallbacks.filter(isSetUp),
      commandTimeoutSeconds: Math.min(
        brief.spec.commandTimeoutSeconds ?? Infinity,
        context.settings.commandTimeoutSeconds,
      ),
      mergedByWorkflow: undefined,
    };
    for (const [name, text] of Object.entries(brief.handoffs)) project.handoffs(conversation).save(name, text);
    this.#firstEvent = ledger.runs.lastEventId();
    crew.admit(() => {
      enqueue(id, brief.label, { spec, model, notes: [] }, context);
      const { iterations, elapsedMs, usage } = brief;
      ledger.runs.update(id, { ...this.run.progress, iterations, elapsedMs, worktree: { path, state: "unmerged" } });
      ledger.runs.addUsage(id, {
        ...usage,
        tokens: usage.tokens + spentBefore.tokens,
        cost: usage.cost + spentBefore.cost,
      });
      ledger.runs.appendMessages(id, brief.history);
      for (const text of brief.messages) ledger.orders.give(id, "message", text);
    });
    crew.launch(id, context.settings);
  }

  get run(): Run {
    return this.#crew.ledger.runs.get(this.#id);
  }

  transcript(): Message[] {
    return this.#crew.ledger.runs.transcript(this.#id, this.#brief.history.length);
  }

  /** It ends as unfinished. */
  stop(): void {
    if (this.#isStopped || !isActive(this.run.status)) return;
    this.#isStopped = true;
    this.#crew.ledger.orders.give(this.#id, "stop", "The job was handed back.");
  }

  /** Calls `look` often until the subagent has ended. */
  async ended(look: () => void): Promise<Omit<JobReport, "worker" | "spent">> {
    const { ledger, project } = this.#crew;
    try {
      for (; isActive(this.run.status); await sleep(LOOK_EVERY_MS)) {
        this.#denyApproval();
        look();
      }
    } finally {
      await this.#crew.dispose();
    }
    const { status, progress, conversation } = this.run;
    const store = project.handoffs(conversation);
    const saved = store.list().map(({ path }): [string, string] => [path, store.read(path)]);
    const events = ledger.runs
      .eventsAfter(this.#firstEvent, this.#id)
      .filter(({ type }) => REPORTED_EVENTS.includes(type));
    return {
      status: status === "stopped" && this.#isStopped ? "unfinished" : (status as JobReport["status"]),
      progress: { ...progress, notes: [...this.#notes, ...progress.notes] },
      transcript: this.transcript(),
      unread: ledger.orders.pending(this.#id).flatMap(({ kind, body }) => (kind === "message" ? body : [])),
      handoffs: Object.fromEntries(saved.filter(([path, text]) => this.#brief.handoffs[path] !== text)),
      events: events.map(({ type, detail }) => ({ type, detail })),
    };
  }

  #denyApproval(): void {
    const { orders, runs } = this.#crew.ledger;
    const { request } = this.run.progress;
    if (request?.kind !== "approval" || orders.pending(this.#id).some(({ body }) => body === request.id)) return;
    orders.give(this.#id, "deny", request.id);
    runs.log(this.#id, "deny", request.text);
    this.#notes.push(`Nobody can approve a call on a worker, so this was denied: ${oneLine(request.text, 200)}`);
  }
}
