import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Request, type Run } from "../../ledger/run.ts";
import { oneLine, printable } from "../../text/clip.ts";
import { endLeftovers } from "../child/background.ts";
import { withLabel } from "../find-run.ts";
import { fullId } from "../run-id.ts";
import { checkedMessage, orderMessage } from "./user-message.ts";

/** Orders a run and all below it to stop. Any process may call this; the host obeys. Of a run that has ended, it ends what that left running. */
export function orderStop(ledger: Ledger, runId: string, reason: string): void {
  ledger.transaction(() => {
    const { status, conversation } = ledger.runs.get(runId);
    ledger.runs.cancelAutoResume(conversation, runId);
    if (isActive(status)) ledger.orders.give(runId, "stop", reason);
    else void endLeftovers(ledger, runId);
    for (const { id } of ledger.runs.childrenOf(runId)) orderStop(ledger, id, `Its parent, ${runId}, was stopped.`);
  });
}

/**
 * Stops a conversation's runs without waking it, because whoever aborted it wants no more spent. Quitting Cline aborts
 * too, so detached runs go on.
 */
export function orderAbort(ledger: Ledger, conversation: string, reason = "Its parent was aborted."): void {
  ledger.transaction(() => {
    ledger.notices.mute(conversation, "unless detached");
    ledger.runs.cancelAutoResume(conversation);
    for (const run of ledger.runs.active()) {
      if (run.conversation === conversation && !ledger.runs.spec(run.id).detached)
        ledger.orders.give(run.id, "stop", reason);
    }
  });
}

export interface Approval {
  run: Run;
  request: Request;
}

export function pendingApprovals(ledger: Ledger): Approval[] {
  ledger.recover();
  return ledger.runs.active().flatMap((run) => {
    const { request } = run.progress;
    const isDecided = () => ledger.orders.pending(run.id).some(({ body }) => body === request?.id);
    return request?.kind === "approval" && !isDecided() ? { run, request } : [];
  });
}

export function detachedQuestions({ runs }: Ledger): Approval[] {
  return runs.active().flatMap((run) => {
    const { request } = run.progress;
    return request?.kind === "question" && !run.parentId && runs.spec(run.id).detached ? { run, request } : [];
  });
}

/** The gates at which runs have ended or are changing process. The answer is taken up when they go on. */
function gatesLeftOpen(ledger: Ledger): Approval[] {
  return ledger.workflows.openGates().flatMap(({ runId, job: { step, gate } }) => {
    const run = ledger.runs.get(runId);
    const request = { kind: "approval" as const, id: gate.id, text: gate.text, gate: { step } };
    return isActive(run.status) && !ledger.unanswered.has(gate.id) ? [] : { run, request };
  });
}

function describeApprovals(approvals: readonly Approval[]): string {
  const subjectOf = ({ gate, text }: Request) => (gate ? oneLine(text.split("\n")[0] ?? "", 200) : text);
  return printable(
    approvals.map(({ run, request }) => `${request.id}  ${run.label} (${run.id}): ${subjectOf(request)}`).join("\n"),
  );
}

/**
 * Records the user's answer to one approval, and says what it answered. `target` is the request's id, or the run's id
 * or label. Without one, exactly one approval must be waiting among the runs that `isHere` accepts. A denial's comment
 * can also follow the target, as people type it.
 */
export function decide(
  ledger: Ledger,
  verdict: "approve" | "deny",
  target: string | undefined,
  isHere: (run: Run) => boolean,
  comment?: string,
) {
  return ledger.transaction(() => {
    const groups = [pendingApprovals(ledger), gatesLeftOpen(ledger)];
    const matching = (fits: (approval: Approval) => boolean) =>
      groups.map((group) => group.filter(fits)).find(({ length }) => length > 0) ?? [];
    const named = (name: string) =>
      matching(
        ({ run, request }) =>
          name === request.id ||
          (name.length > 3 && run.id.startsWith(fullId(name))) ||
          (isHere(run) && (withLabel([run], name).length > 0 || name === request.gate?.step)),
      );
    const here = matching(({ run }) => isHere(run));
    let [found, words] = [target ? named(target) : here, comment];
    const [, first, rest] = /^(\S+)\s+(.+)$/s.exec(target ?? "") ?? [];
    if (found.length === 0 && verdict === "deny" && first && !comment) {
      [found, words] = [named(first), rest];
      if (found.length === 0 && here.every(({ request }) => request.gate)) [found, words] = [here, target];
    }
    const [approval, ...others] = found;
    if (!approval && target && ledger.unanswered.has(target))
      throw new Error(`${target} was cut off when its run changed process. If it is asked again, it has the same id.`);
    if (!approval || others.length > 0) {
      const problem = approval
        ? "Several calls are waiting. Give the id of one."
        : `No call is waiting${target ? ` as "${printable(target)}"` : ""}.`;
      throw new Error([problem, describeApprovals(here)].filter(Boolean).join("\n"));
    }
    return record(ledger, approval, verdict, words?.trim() ? checkedMessage(words) : undefined);
  });
}

function record(ledger: Ledger, approval: Approval, verdict: "approve" | "deny", comment?: string): string {
  const { run, request } = approval;
  const { job } =
    (request.gate && ledger.workflows.openGates().find((it) => it.job.gate.id === request.id && it.runId === run.id)) ??
    {};
  if (job) ledger.workflows.saveJob(run.id, { ...job, gate: { ...job.gate, answer: { verdict, comment } } });
  else if (comment) orderMessage(ledger, run.id, comment);
  if (isActive(run.status)) ledger.orders.give(run.id, verdict, request.id);
  ledger.unanswered.remove(run.id, request.id);
  ledger.runs.log(run.id, verdict, job ? [job.step, comment].filter(Boolean).join(": ") : request.text);
  return [
    `${verdict === "approve" ? "Approved" : "Denied"} ${describeApprovals([approval])}`,
    comment && job?.gate.sendsBackTo && `Your comment goes back to ${job.gate.sendsBackTo}.`,
    !isActive(run.status) && `The run has ended. To go on: crew run --resume ${run.id}`,
  ]
    .filter(Boolean)
    .join("\n");
}
