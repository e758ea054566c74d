import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Model, type Progress, type Run } from "../../ledger/run.ts";
import { UNCLAIMED } from "../../ledger/runs.ts";
import type { StartInput } from "../../ledger/spec.ts";
import type { Limits } from "../../settings/schema.ts";
import { SpentError } from "../../system/errors.ts";
import { recipientOf } from "../caller.ts";
import { accessNotes } from "../child/approvals.ts";
import { briefing } from "../child/briefing.ts";
import { labelOf } from "../find-run.ts";
import { askedLimits, Budget, conversationGauges, describeGauge, loweredLimits, spentGauge } from "../limits/budget.ts";
import type { Project } from "../project.ts";
import { describeSandbox, requireSandbox } from "../sandboxing.ts";
import { type Launch, type LaunchContext, planLaunch } from "./plan-launch.ts";

/** Each has two processes, also while it is queued. */
const MAX_DETACHED = 64;

const REMEDIES = {
  child: "Pass a higher limit with the message; above the ceilings in crew.yaml only the user can raise one.",
  workflow: "Resume it with a higher total: --budget or --max-tokens for crew run, maxCost or maxTokens for a tool.",
  step: "Raise it in the workflow's file, or its ceiling in crew.yaml, and resume.",
};

export interface MessageInput extends Partial<Limits> {
  /** Empty: it goes on with the messages that it has yet to read. */
  prompt: string;
  notifyParent?: boolean;
  /** Whether it adds to a workflow's task. To a workflow that has completed, every message does. */
  isFollowUp?: boolean;
  /** Whether a run that has ended goes on in a process of its own. Absent: as it last did. */
  detach?: boolean;
}

export interface AdmissionContext extends LaunchContext {
  ledger: Ledger;
}

export interface Admitted {
  runId: string;
  /** For the caller alone; what matters to the result is in the run's own notes. */
  notes: string[];
  /** What applies to a run that starts or goes on now. */
  sandbox?: string;
}

/** What a launch by this caller would be. Throws where it could not be. */
export function planRun(input: StartInput, context: AdmissionContext): Promise<Launch> {
  const { runs } = context.ledger;
  const ancestors = runs.lineage(context.caller.runId).map(({ id }) => runs.spec(id));
  return planLaunch(input, ancestors, context);
}

function blankProgress({ providerId, modelId }: Model, notes: string[] = []): Progress {
  return { model: { providerId, modelId }, notes, text: "", filesChanged: [], iterations: 0, elapsedMs: 0 };
}

/** Writes a child or a workflow as queued, for any host to claim, unless a budget is spent. Call it in a transaction. */
export function enqueue(
  id: string,
  label: string,
  { spec, model, notes }: Omit<Launch, "isolate">,
  context: AdmissionContext,
): void {
  const { ledger, project, settings, caller } = context;
  const { conversation, runId: parentId = null } = caller;
  requireSandbox(project.sandbox, settings);
  const isChild = spec.kind !== "workflow";
  const children = { name: "the conversation's maxChildren", limit: settings.conversation.maxChildren, step: 1 };
  const spent = spentGauge([
    ...(isChild ? [{ ...children, used: ledger.conversations.totals(conversation).children }] : []),
    ...conversationGauges(ledger, conversation, settings),
  ]);
  if (spent)
    throw new Error(
      `No ${isChild ? "subagent" : "workflow"} can start: ${describeGauge(spent)} is spent. Only the user can raise it, in crew.yaml.`,
    );
  if (spec.detached && !parentId) checkRoomToDetach(ledger, conversation);
  if (isChild) ledger.conversations.charge(conversation, { children: 1 });
  const run = {
    id,
    conversation,
    parentId,
    workspace: project.workspace,
    label,
    progress: blankProgress(model, notes),
  };
  ledger.runs.add(run, spec, UNCLAIMED + ledger.hostId);
}

function checkRoomToDetach({ runs }: Ledger, conversation: string): void {
  const own = runs.active().filter((run) => run.conversation === conversation && !run.parentId);
  if (own.filter(({ id }) => runs.spec(id).detached).length >= MAX_DETACHED)
    throw new Error(`${MAX_DETACHED} detached runs are active in this conversation. Wait for one, or do not detach.`);
}

/** Writes a new child into the ledger as queued, with its task, or throws and writes nothing. */
export function admitRun(
  id: string,
  input: StartInput,
  { spec, model, notes }: Launch,
  context: AdmissionContext,
): Admitted {
  const { ledger, project, settings, caller } = context;
  const { conversation } = caller;
  const forked = input.context === "fork";

  ledger.transaction(() => {
    enqueue(id, labelOf(input.label ?? spec.preset), { spec, model, notes }, context);
    if (forked) ledger.runs.appendMessages(id, caller.history?.() ?? []);
    ledger.orders.give(id, "message", forked ? briefing.forkedTask(input.task) : input.task);
    // A workflow reads its steps' results itself. To a step, notifyParent means the conversation.
    if (spec.kind !== "step") ledger.notices.owe(id, recipientOf(caller), input.notifyParent ?? true);
    else if (input.notifyParent) ledger.notices.owe(id, conversation, true);
  });
  return {
    runId: id,
    notes: [...notes, ...settings.ignored, ...accessNotes(spec, settings, project.parentApp)],
    sandbox: describeSandbox(project, spec, settings, model),
  };
}

/** Leaves a message for a run. One that had ended is queued again here, and `reopened` says that it needs launching. */
export function admitMessage(
  runId: string,
  input: MessageInput,
  context: AdmissionContext,
): Admitted & { reopened: boolean } {
  const { ledger, project, settings, caller } = context;
  return ledger.transaction(() => {
    const run = ledger.runs.get(runId);
    const reopened = !isActive(run.status);
    const limits = askedLimits(input);
    if (!reopened && Object.keys(limits).length > 0)
      throw new Error("Limits can be changed only once the subagent has ended.");
    if (ledger.orders.pending(runId).some(({ kind }) => kind === "stop"))
      throw new Error("It is being stopped. Wait for that, then send the message again.");

    // Only its workflow would collect that job. Here the same work would be done beside it.
    if (reopened && run.progress.job && caller.runId !== run.parentId)
      throw new Error(`Its job is still with the workers. To take that back first: crew stop ${run.parentId}`);

    const before = ledger.runs.spec(runId);
    if (before.kind === "workflow" && !reopened)
      throw new Error("The workflow is running, and takes no message. Send it to one of its steps.");
    // Its finished steps would not be done again.
    if (before.kind === "workflow" && run.progress.changes?.undone)
      throw new Error(
        `The user has undone its changes. To go on with it, put them back first: crew undo --redo ${runId}`,
      );
    if (before.kind === "workflow" && (input.isFollowUp || run.status === "completed")) {
      ledger.workflows.addFollowUp(runId, input.prompt);
      const tip = run.progress.branch?.commit;
      if (before.branch && tip) [before.branch.tip, run.progress.branch] = [tip, undefined];
    }
    // Its steps would end without their work, and what they had half done would be merged.
    if (before.kind === "workflow" && caller.planMode && !before.planMode)
      throw new Error("The workflow may change files, so it cannot be resumed in plan mode.");
    const spec = { ...before, planMode: caller.planMode, limits: { ...before.limits, ...limits } };
    if (project.parentApp.isExtension) spec.inExtension = true;
    // Its workflow does not wait for what someone else sets it to do.
    if (reopened && !caller.runId) spec.mergedByWorkflow = undefined;
    if (reopened)
      spec.detached =
        (caller.runId ? ledger.runs.spec(caller.runId).detached : (input.detach ?? spec.detached)) || undefined;
    if (reopened && spec.detached && !caller.runId) checkRoomToDetach(ledger, caller.conversation);
    ledger.runs.setSpec(runId, spec);
    if (reopened) reopen(run, context);
    if (reopened && run.progress.changes?.undone) ledger.orders.give(runId, "message", briefing.undone);
    if (input.prompt) ledger.orders.give(runId, "message", input.prompt);
    // An answer or a steer leaves a choice made at the launch as it was.
    const owed = ledger.notices.outstanding(recipientOf(caller)).findLast((debt) => debt.runId === runId);
    const push = input.notifyParent ?? (reopened ? undefined : owed?.push) ?? true;
    if (spec.kind !== "step" || !caller.runId) ledger.notices.owe(runId, recipientOf(caller), push);
    else if (input.notifyParent) ledger.notices.owe(runId, caller.conversation, true);
    if (run.progress.request?.kind === "question") ledger.notices.withdrawRequests(runId);
    return {
      runId,
      reopened,
      sandbox: reopened ? describeSandbox(project, spec, settings, run.progress.model) : undefined,
      notes: [
        ...loweredLimits({ ...spec, limits }, settings),
        ...(reopened ? accessNotes(spec, settings, project.parentApp) : []),
      ],
    };
  });
}

function reopen(run: Run, { ledger, project, settings, caller }: AdmissionContext): void {
  requireSandbox(project.sandbox, settings);
  const { model, filesChanged, changes, worktree, publications } = run.progress;
  const progress =
    run.status === "completed"
      ? { ...blankProgress(model), filesChanged, changes, worktree, publications }
      : { ...run.progress, reason: undefined, notes: [] };
  ledger.runs.reopen(run.id, caller.conversation, progress, UNCLAIMED + ledger.hostId);

  const spent = spentGauge(new Budget(ledger, run.id, settings).gauges(progress));
  if (spent) {
    const { kind } = ledger.runs.spec(run.id);
    const remedy = REMEDIES[kind === "step" && !caller.runId ? "child" : (kind ?? "child")];
    throw new SpentError(`It cannot go on: ${describeGauge(spent)} is spent. ${remedy}`);
  }
  ledger.notices.withdrawInterruption(run.id, recipientOf(caller));
  offerUnsavedAgain(run.id, ledger, project);
  if (run.conversation !== caller.conversation)
    project.handoffs(caller.conversation).adopt(project.handoffs(run.conversation));
}

/** For a run that starts again from its saved history: what it was handed and did not save is owed to it once more. */
export function offerUnsavedAgain(runId: string, ledger: Ledger, project: Project): void {
  ledger.notices.reconcile(runId, (receipt) =>
    project.historyHolds(JSON.stringify([ledger.runs.transcript(runId), ledger.orders.pending(runId)]), receipt),
  );
}
