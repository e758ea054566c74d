import type { Caller } from "../../crew/caller.ts";
import { takeStock } from "../../crew/changes/run-changes.ts";
import { Background } from "../../crew/child/background.ts";
import { briefing } from "../../crew/child/briefing.ts";
import { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import type { RunDriver } from "../../crew/host/run-driver.ts";
import { Budget, describeGauge, type Gauge, spentGauge } from "../../crew/limits/budget.ts";
import { LEFT_OUT, unmergedBelow } from "../../crew/worktrees/run-worktree.ts";
import { removeSpares } from "../../crew/worktrees/spare-folders.ts";
import type { Plan } from "../../ledger/plan.ts";
import type { FinalStatus, Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";
import { BranchRun } from "../branch/branch-run.ts";
import { triesOf } from "../definition/attempts.ts";
import type { WorkflowCatalog } from "../definition/catalog.ts";
import { kindOf } from "../definition/kinds.ts";
import { AgentStep } from "./agent-step.ts";
import { paragraphs } from "./assignment.ts";
import { AttemptsStep } from "./attempts/attempts-step.ts";
import { CommandStep } from "./command-step.ts";
import { GateStep } from "./gate-step.ts";
import { outcomeOf, toleratedFailures } from "./outline.ts";
import { Pilots } from "./pilot/pilots.ts";
import { refresh } from "./refresh.ts";
import { asReport } from "./run-report.ts";
import { StepScheduler } from "./step-scheduler.ts";
import { tablesOf } from "./step-tables.ts";
import { unmergedWork } from "./unmerged-work.ts";
import { UserRequests } from "./user-requests.ts";
import type { Workers } from "./workers.ts";
import { WorkflowVerifier } from "./workflow-verifier.ts";

const SHOWN_FAULTS = 10;

interface Ending {
  status: FinalStatus;
  reason?: string;
}

/** Drives one run of a workflow, from its start or from where it was left. */
export class WorkflowDriver implements RunDriver {
  readonly #run: Run;
  readonly #settings: Settings;
  readonly #crew: Crew;
  readonly #workflowCatalog: WorkflowCatalog;
  readonly #recorder: RunRecorder;
  readonly #life = new AbortController();
  readonly #branch?: BranchRun;
  readonly #verifier: WorkflowVerifier;
  readonly #openWorkers: () => Promise<Workers>;
  #workers?: Workers;
  #plan: Plan;
  #halted?: Ending;
  #spent?: Gauge;

  constructor(
    run: Run,
    settings: Settings,
    crew: Crew,
    workflowCatalog: WorkflowCatalog,
    openWorkers: () => Promise<Workers>,
  ) {
    this.#openWorkers = openWorkers;
    this.#run = run;
    this.#settings = settings;
    this.#crew = crew;
    this.#workflowCatalog = workflowCatalog;
    this.#recorder = new RunRecorder(crew.ledger, run);
    this.#branch = BranchRun.of(run, crew, this.#recorder, settings);
    this.#verifier = new WorkflowVerifier(run, settings, crew, this.#recorder, this.#life.signal);
    this.#plan = crew.ledger.workflows.plan(run.id);
  }

  async drive(): Promise<void> {
    const { ledger } = this.#crew;
    const { id } = this.#run;
    this.#recorder.startClock();
    this.#recorder.save({ text: "" }, "running");
    const background = new Background(ledger, id, this.#recorder);
    background.watch();
    const reached = await this.#runSteps().catch((error): Ending => ({ status: "failed", reason: messageOf(error) }));
    const judged = await this.#verifier.end(this.#halted ?? reached);
    const { status, reason } = this.#halted ?? judged;
    await this.#crew.haltDescendants(id, status === "interrupted" ? status : "stopped");
    this.#crew.remoteDrivers.delete(id);
    const left = await this.#workers?.close();
    if (left) this.#recorder.note(left);

    const children = ledger.runs.childrenOf(id);
    for (const { label, progress } of children)
      for (const note of progress.notes) this.#recorder.note(note.startsWith(LEFT_OUT) ? note : `${label}: ${note}`);
    // On a branch they could write to the worktree after its work has been read.
    if (status !== "completed" || this.#branch) await background.end();
    await background.note();
    background.release();
    await removeSpares(this.#crew.project.worktrees, id);
    for (const note of unmergedWork.notes(unmergedBelow(ledger, id))) this.#recorder.note(note);
    for (const note of toleratedFailures(ledger, id)) this.#recorder.note(note);
    const { filesChanged, ...outcome } = outcomeOf(ledger, id, this.#plan, status);
    outcome.text = paragraphs(outcome.text, ...tablesOf(ledger, id));
    this.#recorder.save({ filesChanged });
    if (status !== "interrupted" && !this.#branch) await takeStock(ledger, id, this.#recorder, this.#crew.project.env);
    const fault = await this.#branch?.end(status, this.#plan, outcome.text);
    if (this.#plan.report && status !== "interrupted") {
      const run = { ...ledger.runs.get(id), progress: this.#recorder.progress };
      outcome.text = await asReport(outcome.text, run, ledger, this.#crew.project.env);
    }
    this.#recorder.finish(fault ? "failed" : status, { ...outcome, reason: fault ?? reason });
  }

  halt(status: FinalStatus, reason: string): void {
    this.#halted ??= { status, reason };
    this.#life.abort();
  }

  readOrders(): void {
    const stop = this.#verifier.orders.check().find(({ kind }) => kind === "stop");
    if (stop) this.halt("stopped", stop.body);
  }

  async #runSteps(): Promise<Ending> {
    const crew = this.#crew;
    const { ledger, project } = crew;
    const { id, conversation } = this.#run;
    const spec = ledger.runs.spec(id);
    const caller = {
      conversation,
      runId: id,
      model: this.#plan.model,
      planMode: spec.planMode,
      history: () => ledger.runs.transcript(id),
      signal: this.#life.signal,
    } satisfies Caller;
    const context = crew.admissionContext(caller);

    if (await this.#branch?.isDelivered()) return { status: "completed" };
    await this.#branch?.open(this.#settings.worktrees, this.#life.signal);

    if (spec.onWorkers) {
      this.#workers = await this.#openWorkers();
      crew.remoteDrivers.set(id, this.#workers.driverFor);
    }

    await this.#verifier.begin();

    // Only a resume or a follow-up leaves a message.
    const messages = ledger.orders.pending(id).filter(({ kind }) => kind === "message");
    if (messages.length > 0) {
      const { plan, notes } = await refresh(ledger, id, { ...context, workflowCatalog: this.#workflowCatalog });
      for (const note of notes) this.#recorder.note(note);
      this.#plan = plan;
      ledger.orders.remove(messages);
    }

    const budget = new Budget(ledger, id, this.#settings);
    const resumeWith = [...new Set([briefing.carryOn, ...messages.map(({ body }) => body)])].join("\n\n");
    const requests = new UserRequests(crew, {
      run: this.#run,
      settings: this.#settings,
      recorder: this.#recorder,
      orders: this.#verifier.orders,
      signal: this.#life.signal,
    });
    const executors = {
      agent: new AgentStep(crew, caller, resumeWith),
      run: new CommandStep(crew, id, this.#recorder, requests, this.#settings),
      approve: new GateStep(ledger, requests),
    };
    const [{ concurrency }, workerSlots] = [this.#settings, this.#workers?.slots];
    const pilots = new Pilots({ runId: id, ledger, env: project.env, budget, concurrency, workerSlots });
    const scheduler = new StepScheduler({
      runId: id,
      plan: this.#plan,
      cwd: spec.cwd,
      concurrency,
      workerSlots,
      pilots,
      ledger,
      env: project.env,
      handoffs: project.handoffs(conversation),
      executorFor: (step) =>
        triesOf(step) > 1 ? new AttemptsStep(executors.agent, crew, caller, triesOf(step)) : executors[kindOf(step)],
      signal: this.#life.signal,
      mayGoOn: () => {
        this.readOrders();
        this.#spent ??= spentGauge(budget.gauges(this.#recorder.current()));
        return !this.#halted && !this.#spent;
      },
      onChange: (steps) => this.#recorder.save({ activity: steps.join(", ") || undefined }),
    });
    if (await scheduler.run()) return { status: "completed" };

    const faults = scheduler.faults
      .slice(0, SHOWN_FAULTS)
      .map((fault) => clip(fault, scheduler.faults.length > 1 ? 600 : 9000));
    if (scheduler.faults.length > SHOWN_FAULTS) faults.push(`And ${scheduler.faults.length - SHOWN_FAULTS} more.`);
    const stops = pilots.takeStops();
    faults.unshift(...stops.map(({ reason }) => reason));
    const unfinished = faults.length === 0 && scheduler.pauses.length > 0 ? "stopped" : "failed";
    const status = stops.some(({ isOverBudget }) => isOverBudget) ? "limit_reached" : unfinished;
    if (!this.#spent) return { status, reason: [...faults, ...scheduler.pauses].join("\n") };
    return { status: "limit_reached", reason: [`It reached ${describeGauge(this.#spent)}.`, ...faults].join("\n") };
  }
}
