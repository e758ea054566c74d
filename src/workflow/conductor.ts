import { Background } from "../crew/background.ts";
import { briefing } from "../crew/briefing.ts";
import { Budget, describeGauge, type Gauge, spentGauge } from "../crew/budget.ts";
import type { Caller } from "../crew/caller.ts";
import type { Crew } from "../crew/crew.ts";
import type { Hosted } from "../crew/hosted.ts";
import { Journal } from "../crew/journal.ts";
import type { RunSpec } from "../crew/spec.ts";
import { unmergedBelow } from "../crew/workplace.ts";
import type { FinalStatus, Run } from "../ledger/run.ts";
import type { Settings } from "../settings/schema.ts";
import { clip } from "../text/clip.ts";
import { messageOf } from "../text/errors.ts";
import { Course } from "./course.ts";
import { Foreman } from "./foreman.ts";
import type { Library } from "./library.ts";
import { outcomeOf } from "./outline.ts";
import type { Plan } from "./plan.ts";
import { refresh } from "./refresh.ts";

const SHOWN_FAULTS = 10;

interface Ending {
  status: FinalStatus;
  reason?: string;
}

/** Drives one run of a workflow, from its start or from where it was left. */
export class Conductor implements Hosted {
  readonly #run: Run;
  readonly #settings: Settings;
  readonly #crew: Crew;
  readonly #library: Library;
  readonly #journal: Journal;
  readonly #life = new AbortController();
  #plan: Plan;
  #halted?: Ending;
  #spent?: Gauge;

  constructor(run: Run, settings: Settings, crew: Crew, library: Library) {
    this.#run = run;
    this.#settings = settings;
    this.#crew = crew;
    this.#library = library;
    this.#journal = new Journal(crew.ledger, run);
    this.#plan = crew.ledger.workflows.plan(run.id);
  }

  async live(): Promise<void> {
    const { ledger } = this.#crew;
    const { id } = this.#run;
    this.#journal.startClock();
    this.#journal.save({ text: "" }, "running");
    const background = new Background(ledger, id, this.#journal);
    background.watch();
    const reached = await this.#conduct().catch((error): Ending => ({ status: "failed", reason: messageOf(error) }));
    const { status, reason } = this.#halted ?? reached;
    await this.#crew.haltDescendants(id, status === "interrupted" ? status : "stopped");

    const children = ledger.runs.childrenOf(id);
    for (const { label, progress } of children)
      for (const note of progress.notes) this.#journal.note(`${label}: ${note}`);
    if (status !== "completed") await background.end();
    await background.note();
    background.release();
    const kept = unmergedBelow(ledger, id);
    if (kept.length > 0) this.#journal.note(`Work that is not merged is kept in the worktrees of: ${kept.join(", ")}.`);
    this.#journal.finish(status, { ...outcomeOf(ledger, id, this.#plan, status), reason });
  }

  halt(status: FinalStatus, reason: string): void {
    this.#halted ??= { status, reason };
    this.#life.abort();
  }

  readOrders(): void {
    const stop = this.#crew.ledger.orders.pending(this.#run.id).find(({ kind }) => kind === "stop");
    if (stop) this.halt("stopped", stop.body);
  }

  async #conduct(): Promise<Ending> {
    const crew = this.#crew;
    const { ledger, machine } = crew;
    const { id, conversation } = this.#run;
    const spec = ledger.runs.spec<RunSpec>(id);
    const caller = {
      conversation,
      runId: id,
      model: this.#plan.model,
      planMode: spec.planMode,
      receipt: "",
      history: () => ledger.runs.transcript(id),
      signal: this.#life.signal,
    } satisfies Caller;
    const intake = crew.intake(caller);

    // Only a resume leaves a message.
    const messages = ledger.orders.pending(id).filter(({ kind }) => kind === "message");
    if (messages.length > 0) {
      const { plan, notes } = await refresh(ledger, id, { ...intake, library: this.#library, env: machine.env });
      for (const note of notes) this.#journal.note(note);
      this.#plan = plan;
      ledger.orders.remove(messages);
    }

    const budget = new Budget(ledger, id, this.#settings);
    const resumeWith = [...new Set([briefing.carryOn, ...messages.map(({ body }) => body)])].join("\n\n");
    const course = new Course({
      runId: id,
      plan: this.#plan,
      cwd: spec.cwd,
      concurrency: this.#settings.concurrency,
      childrenLeft: () => this.#settings.conversation.maxChildren - ledger.conversations.totals(conversation).children,
      ledger,
      env: machine.env,
      handoffs: intake.site.handoffs(conversation),
      foreman: new Foreman(crew, caller, resumeWith),
      mayGoOn: () => {
        this.readOrders();
        this.#spent ??= spentGauge(budget.gauges(this.#journal.current()));
        return !this.#halted && !this.#spent;
      },
      onChange: (steps) => this.#journal.save({ activity: steps.join(", ") || undefined }),
    });
    if (await course.run()) return { status: "completed" };

    const faults = course.faults
      .slice(0, SHOWN_FAULTS)
      .map((fault) => clip(fault, course.faults.length > 1 ? 600 : 9000));
    if (course.faults.length > SHOWN_FAULTS) faults.push(`And ${course.faults.length - SHOWN_FAULTS} more.`);
    if (!this.#spent) return { status: "failed", reason: faults.join("\n") };
    return { status: "limit_reached", reason: [`It reached ${describeGauge(this.#spent)}.`, ...faults].join("\n") };
  }
}
