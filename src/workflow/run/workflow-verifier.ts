import { CallApprover } from "../../crew/child/call-approver.ts";
import { OrderQueue } from "../../crew/child/order-queue.ts";
import type { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import { randomCode } from "../../crew/run-id.ts";
import { outputOf } from "../../crew/verifying/feedback.ts";
import { RunVerifier } from "../../crew/verifying/run-verifier.ts";
import { unmergedBelow } from "../../crew/worktrees/run-worktree.ts";
import type { FinalStatus, Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import { listed, unverified, type Verification } from "../../verify/verification.ts";
import { contributorsTo } from "./results.ts";

interface Ending {
  status: FinalStatus;
  reason?: string;
}

/** Judges all that a workflow delivers, whatever has touched the files since its steps were checked. */
export class WorkflowVerifier {
  readonly orders: OrderQueue;
  readonly #run: Run;
  readonly #crew: Crew;
  readonly #recorder: RunRecorder;
  readonly #verifier: RunVerifier;

  constructor(run: Run, settings: Settings, crew: Crew, recorder: RunRecorder, signal: AbortSignal) {
    const { ledger, inbox, project, guard } = crew;
    const { parentApp } = project;
    this.#run = run;
    this.#crew = crew;
    this.#recorder = recorder;
    this.orders = new OrderQueue(run.id, ledger, inbox, recorder);
    const applicant = { run, spec: ledger.runs.spec(run.id), settings, recorder, halt() {} };
    const approver = new CallApprover(applicant, parentApp, (text, seconds, isApproved) => {
      const request = { kind: "approval" as const, id: randomCode(4), text, crewCommand: parentApp.crewCommand };
      return this.orders.ask(request, seconds, signal, isApproved);
    });
    this.#verifier = new RunVerifier({ ...applicant, guard, approver }, ledger, project, signal);
  }

  begin(): Promise<void> {
    return this.#verifier.begin();
  }

  /** Records the verdict, and returns how the run ends in view of it. */
  async end(reached: Ending): Promise<Ending> {
    const { runs } = this.#crew.ledger;
    const { verify } = runs.spec(this.#run.id);
    if (!verify) return reached;
    const isComplete = reached.status === "completed";
    const steps = contributorsTo(this.#crew.ledger, this.#run.id);
    // Where one item is kept aside, the others are delivered all the same.
    const hasLanded =
      reached.status === "failed" && steps.some(({ progress }) => progress.worktree?.state === "merged");
    const own = isComplete || hasLanded ? await this.#ownVerdict().catch(() => undefined) : undefined;
    await this.#verifier.end();
    const ofSteps = steps.flatMap(({ progress }) => progress.verification ?? []);
    const earlier = isComplete
      ? this.#recorder.progress.verification
      : ofSteps.find(({ verdict }) => verdict === "failed");
    const found = own ?? earlier ?? unverified("The run ended before its work was checked.", verify.checks);
    const said = found.verdict === "tests_changed" ? ofSteps.flatMap(({ justification }) => justification ?? []) : [];
    this.#recorder.save({ verification: { ...found, justification: said.slice(0, 5).join("\n") || undefined } });
    if (!isComplete) return reached;
    if (found.verdict === "failed") return { status: "failed", reason: `${found.reason}\n${outputOf(found)}` };
    if (!verify.strict || found.verdict === "verified") return reached;
    return { status: "failed", reason: `The verdict is ${found.verdict}, and --strict accepts only verified.` };
  }

  #ownVerdict(): Promise<Verification | undefined> {
    return this.#verifier.verify((found) => this.#withoutUnmerged(found));
  }

  /** A verdict holds for the checkout, and so says nothing of work that is still in a step's worktree. */
  #withoutUnmerged(found: Verification): Verification {
    const kept = unmergedBelow(this.#crew.ledger, this.#run.id);
    if (kept.length === 0) return found;
    const note = `The verdict leaves out the work that is not merged: ${listed(kept)}`;
    if (found.verdict === "verified" && found.tree === this.#verifier.startingTree)
      return { ...found, verdict: "unverified", reason: note };
    return { ...found, notes: [...(found.notes ?? []), note] };
  }
}
