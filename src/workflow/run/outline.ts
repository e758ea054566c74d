import type { Ledger } from "../../ledger/ledger.ts";
import type { Forecast } from "../../ledger/pilot.ts";
import type { Plan, Step } from "../../ledger/plan.ts";
import { type FinalStatus, isActive, type Progress } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import { describeFindings, type Findings, mergeFindings } from "../definition/findings.ts";
import { Graph } from "../definition/graph.ts";
import { kindOf, type StepKind } from "../definition/kinds.ts";
import { hasFindings } from "./plan.ts";
import { resultOf } from "./results.ts";
import { allRoundsOf } from "./run-report.ts";
import { type UserEnding, userEndingOfAll } from "./user-endings.ts";

/** A step as its latest round stands. */
export interface StepState {
  name: string;
  kind: StepKind;
  waitsFor: string[];
  /** `unfinished`: begun, in a workflow that is not running. */
  status: "pending" | "running" | "waiting" | "unfinished" | "failed" | "skipped" | "done";
  /** Present where it counts as failed only because the user stopped or denied it. */
  endedBy?: UserEnding;
  round: number;
  done: number;
  /** 0 until it is known. */
  jobs: number;
  /** From its latest pilot. */
  forecast?: Forecast;
}

/** Where each step of a workflow's run stands. Any process can ask. */
export function stepStates(ledger: Ledger, runId: string, runStatus = ledger.runs.get(runId).status): StepState[] {
  const { steps } = ledger.workflows.plan(runId);
  const graph = new Graph(steps);
  const counts = Map.groupBy(ledger.workflows.counts(runId), ({ step }) => step);
  return graph.order.map((name) => {
    const all = counts.get(name) ?? [];
    const round = Math.max(0, ...all.map((count) => count.round));
    const total = (...states: string[]) =>
      all.filter((it) => it.round === round && states.includes(it.state)).reduce((sum, { count }) => sum + count, 0);
    const [done, failed, open] = [total("done"), total("failed"), total("pending", "started")];
    const jobs = done + failed + open;
    let status: StepState["status"] = failed > 0 ? "failed" : open > 0 ? "unfinished" : "done";
    const kind = kindOf(steps[name] as Step);
    if (status === "done") status = all.find((it) => it.round === round && it.status)?.status ?? status;
    if (open > 0 && isActive(runStatus)) status = kind === "approve" ? "waiting" : "running";
    // An empty list leaves no job behind.
    if (jobs === 0 && runStatus !== "completed") status = "pending";
    const forecast = steps[name]?.pilot === undefined ? undefined : ledger.workflows.forecast(runId, name);
    const errors =
      status === "failed" ? ledger.workflows.jobs(runId, name, round).flatMap(({ error }) => error ?? []) : [];
    const endedBy = userEndingOfAll(errors);
    return { name, kind, waitsFor: graph.waitsFor(name), status, endedBy, round, done, jobs, forecast };
  });
}

/** A note for each step that failed under `continueOnError`. */
export function toleratedFailures(ledger: Ledger, runId: string): string[] {
  return stepStates(ledger, runId).flatMap(({ name, round, status }) => {
    const jobs = status === "failed" ? ledger.workflows.jobs(runId, name, round) : [];
    const failed = jobs.filter(({ result }) => result?.status === "failed");
    const share = jobs.length > 1 ? ` in ${failed.length} of ${jobs.length} items` : "";
    return failed[0] ? `${name} failed${share}, and the run went on: ${oneLine(failed[0].error ?? "", 200)}` : [];
  });
}

/** What a workflow hands back: its last steps' results or, where it fell short, those of all that it finished. */
export function outcomeOf(ledger: Ledger, runId: string, plan: Plan, ending: FinalStatus): Partial<Progress> {
  const isComplete = ending === "completed";
  const graph = new Graph(plan.steps);
  const states = stepStates(ledger, runId, ending);
  const steps = states.map(({ name, round }) => {
    const step = plan.steps[name] as Step;
    const rounds = Array.from({ length: round + 1 }, (_, index) => ledger.workflows.jobs(runId, name, index));
    const files = rounds.flat().flatMap(({ result }) => result?.filesChanged ?? []);
    const result = resultOf(step, rounds.at(-1) ?? []);
    const replies = rounds.at(-1)?.map((job) => job.result !== undefined) ?? [];
    // A later reply speaks only of its own round.
    const isTold = round > 0 && !hasFindings(step) && !step.outputSchema && (plan.report || graph.reviewerOf(name));
    const text = isTold ? allRoundsOf(ledger, runId, plan, name) : undefined;
    return {
      name,
      step,
      files,
      hasAllReplies: replies.length > 0 && !replies.includes(false),
      isShown: isComplete || replies.includes(true) || Boolean(text),
      ...result,
      text: text || result.text,
    };
  });
  // A gate or a skipped step has nothing to tell, so the steps before it stand in for it.
  const isSilent = ({ step, status }: (typeof steps)[number]) => status === "skipped" || kindOf(step) === "approve";
  const toldOf = new Set<string>();
  for (const it of steps.toReversed())
    if (!isComplete || !isSilent(it) || toldOf.has(it.name))
      for (const need of graph.waitsFor(it.name)) toldOf.add(need);
  const last = steps.filter(({ name }) => !toldOf.has(name));
  const ends = last.filter((it) => !(isComplete && isSilent(it)));
  // A reviewer's verdict says little without the builder's report.
  const isLast = (name: string) =>
    ends.some((end) => end.name === name) || last.some(({ step }) => step.loop?.to === name);
  const shown = steps.filter(
    ({ name, step, text, isShown }) => isShown && (text || kindOf(step) !== "run") && (!isComplete || isLast(name)),
  );
  const filesChanged = [...new Set(steps.flatMap(({ files }) => files))];
  const sections = shown.map(({ name, text }) => (isComplete && shown.length === 1 ? text : `## ${name}\n${text}`));

  if (!isComplete) {
    const lines = states.map(
      ({ name, status, endedBy, done, jobs }) =>
        `${name}: ${endedBy ?? status}${jobs > 1 ? ` (${done} of ${jobs})` : ""}`,
    );
    const data = ends.length === 1 && ends[0]?.hasAllReplies ? ends[0].data : undefined;
    return { text: [lines.join("\n"), ...sections.reverse()].join("\n\n"), data, filesChanged };
  }
  if (ends.length > 1 && [...ends, ...shown].every(({ step, status }) => hasFindings(step) && status === "done")) {
    const data = mergeFindings(ends.map((end) => end.data as Findings));
    return { text: describeFindings(data), data, filesChanged };
  }
  return { text: sections.join("\n\n"), data: ends.length === 1 ? ends[0]?.data : undefined, filesChanged };
}
