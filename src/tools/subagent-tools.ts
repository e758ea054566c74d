import { canChangeThings } from "../catalog/access.ts";
import type { Admitted } from "../crew/admission/admit.ts";
import { recipientOf } from "../crew/caller.ts";
import { briefing } from "../crew/child/briefing.ts";
import type { Crew } from "../crew/crew.ts";
import { costOf, type Report, reportOf } from "../crew/delivery/report.ts";
import type { WaitEnd } from "../crew/delivery/result-inbox.ts";
import { subagentFinder } from "../crew/find-subagent.ts";
import { modelName } from "../crew/models/choice.ts";
import { mergeRun } from "../crew/worktrees/merging.ts";
import { isUnmerged } from "../crew/worktrees/run-worktree.ts";
import { accessOf } from "../ledger/spec.ts";
import { clip, oneLine } from "../text/clip.ts";
import { counted } from "../text/figures.ts";
import { fitting, RESULT_ROOM } from "../text/paging.ts";
import { plain } from "../text/plain.ts";
import { startWorkflow } from "../workflow/run/start.ts";
import { amendResultsAbove } from "../workflow/run/unmerged-work.ts";
import type { Handlers, ToolContext } from "./context.ts";
import { pageOfList } from "./listing.ts";

const ACTIVE_ROOM = 600;

export const subagentTools: Handlers<
  | "start_subagent"
  | "message_subagent"
  | "get_subagent"
  | "wait_subagents"
  | "stop_subagent"
  | "merge_subagent"
  | "run_workflow"
  | "ask_parent"
  | "give_up"
> = {
  async start_subagent(input, context) {
    const crew = context.crew();
    return acknowledge(crew, await crew.start(withDetach(input, context), context.caller), "Started");
  },

  async message_subagent({ sessionId, ...input }, context) {
    const crew = context.crew();
    const admitted = crew.message(sessionId, input, context.caller);
    await crew.detacher.started(admitted.runId);
    return acknowledge(crew, admitted, admitted.reopened ? "Continued" : "Sent the message to");
  },

  get_subagent({ sessionId, offset }, context) {
    if (sessionId) return read(sessionId, context, offset);
    const rows = context
      .crew()
      .list(context.caller)
      .reverse()
      .map((run) => ({
        status: run.status,
        sessionId: run.id,
        label: run.label,
        tokens: run.usage.tokens,
        cost: costOf(run),
      }));
    return { text: `${counted(rows.length, "subagent")}, newest first.`, ...pageOfList("runs", rows, offset) };
  },

  async wait_subagents({ sessionIds, until = "all", timeoutSeconds }, context) {
    const { caller, child } = context;
    const crew = context.crew();
    const recipient = recipientOf(caller);
    const find = subagentFinder(crew.ledger, context.project.workspace, caller, { inAnyWorkspace: true });
    const named = sessionIds?.map((name) => find(name).id) ?? [];
    const runIds = [
      ...new Set(named.length > 0 ? named : crew.ledger.notices.outstanding(recipient).map(({ runId }) => runId)),
    ];
    const asked = timeoutSeconds ?? context.defaultWaitSeconds;
    const longest = context.longestWaitSeconds;
    const wait = () =>
      crew.wait(caller, { runIds, until, timeoutSeconds: longest ? Math.min(asked ?? longest, longest) : asked });
    const end = await (child ? child.withoutSlot(wait) : wait());
    if (end === "aborted")
      return { error: "The wait was aborted, and the subagents are being stopped, unless they are detached." };

    const { reports, leftOut, active } = crew.inbox.collect(
      recipient,
      runIds,
      caller.receipt,
      RESULT_ROOM - ACTIVE_ROOM - 300,
    );
    return {
      status: end,
      text: summarise(end, reports, leftOut, active.length),
      results: reports,
      stillActive: fitting(
        active.map(({ id }) => id),
        ACTIVE_ROOM,
      ),
    };
  },

  async stop_subagent({ sessionId }, context) {
    // Once it has stopped, its label may no longer tell it from others.
    const { id } = context.crew().find(sessionId, context.caller);
    await context.crew().stop(id, context.caller);
    return read(id, context);
  },

  async merge_subagent({ sessionId: name, rebase }, context) {
    const { caller, child } = context;
    const crew = context.crew();
    const run = crew.find(name, caller, { prefer: isUnmerged });
    const sessionId = run.id;
    if (caller.planMode || (child && !canChangeThings(accessOf(child.spec))))
      throw new Error(`Merging changes files, and you are ${caller.planMode ? "in plan mode" : "read-only"}.`);
    const merge = await mergeRun(crew.ledger, run.id, crew.project.env, { rebase, signal: caller.signal });
    await amendResultsAbove(crew.ledger, run.id, crew.project.env);
    crew.inbox.markRead(recipientOf(caller), run, caller.receipt);
    if (merge.outcome === "nothing")
      return { status: "merged", text: "It has no changes left to merge.", sessionId, ignored: merge.ignored };
    if (merge.outcome === "merged") {
      const [summary, ...files] = merge.diffstat;
      const elsewhere =
        merge.into && merge.into !== caller.runId && `, in the worktree of ${merge.into}. Merge that next.`;
      const replaced = merge.replaced ? `\nTell the user: ${merge.replaced}` : "";
      return {
        status: "merged",
        text: `${summary}${elsewhere || ""}${replaced}`,
        sessionId,
        ignored: merge.ignored,
        diffstat: fitting(files, 6000 - (merge.ignored?.length ?? 0)),
      };
    }
    if (merge.outcome === "held") {
      const text = `Nothing was changed, and its work is kept. ${merge.reason} Leave this to the user, and tell them: ${merge.remedy}`;
      return { status: "held", text, sessionId };
    }
    const conflicts = fitting(merge.files, 6000);
    if (!rebase || !merge.rebased) {
      const text = "Nothing was changed. Call again with rebase: true to have the subagent resolve the conflicts.";
      return { status: "conflict", text, sessionId, conflicts };
    }
    crew.message(run.id, { prompt: briefing.resolveConflicts(merge.files) }, caller);
    return {
      status: "running",
      text: "It is resolving the conflicts. Wait for it, then merge again.",
      sessionId,
      conflicts,
    };
  },

  async run_workflow(input, context) {
    const { crew, caller, workflowCatalog } = context;
    const admitted = await startWorkflow(withDetach(input, context), caller, crew(), workflowCatalog);
    return acknowledge(crew(), admitted, "Started the workflow");
  },

  async ask_parent({ question }, { child }) {
    const answer = await child?.askParent(question);
    if (answer !== undefined) return { answer };
    return { error: "No answer came in time. Go on with your best judgement, and say what you assumed." };
  },

  give_up({ reason }, { child }) {
    child?.halt("failed", `It gave up: ${reason}`);
    return { status: "failed" };
  },
};

/** The setting is for the conversation's own launches, where the call does not say. */
function withDetach<Input extends { detach?: boolean }>(input: Input, { crew, caller }: ToolContext): Input {
  return caller.runId ? input : { ...input, detach: input.detach ?? crew().admissionContext(caller).settings.detach };
}

function acknowledge(crew: Crew, { runId, notes, sandbox }: Admitted, verb: string): object {
  const { status, label, progress, parentId } = crew.ledger.runs.get(runId);
  const { preset, detached } = crew.ledger.runs.spec(runId);
  const model = modelName(progress.model);
  return {
    status,
    text: `${verb} ${label} on ${model}.`,
    sessionId: runId,
    ...(detached &&
      !parentId && {
        detached: `It goes on after this session ends, so you need not wait. The user can follow it: crew attach ${runId}`,
      }),
    ...(notes.length > 0 && {
      notes: fitting(
        notes.map((note) => clip(note, 500)),
        4000,
      ),
    }),
    preset,
    model,
    ...(sandbox && { sandbox }),
  };
}

function read(runId: string, { crew, caller }: ToolContext, offset = 0): object {
  const run = crew().find(runId, caller);
  const report = reportOf(run, offset);
  if (offset === 0) crew().inbox.markRead(recipientOf(caller), run, caller.receipt);
  return report;
}

function summarise(end: WaitEnd, reports: readonly Report[], leftOut: number, active: number): string {
  if (reports.length + active === 0) return "No subagent is outstanding.";
  // The TUI shows no more of the result than this.
  const states = reports.map(
    ({ label, status, text }) => `${label} ${status}${reports.length === 1 && text ? `: ${text}` : ""}`,
  );
  const gist = reports.length > 0 ? `: ${oneLine(plain(states.join(", ")), 80)}` : ".";
  return [
    end === "waiting" && "A subagent is waiting on you or the user.",
    leftOut > 0 && `${leftOut} unread did not fit: call wait_subagents again.`,
    active > 0 && `${active} still active.`,
    end !== "waiting" && `${counted(reports.length, "result")}${gist}`,
  ]
    .filter(Boolean)
    .join(" ");
}
