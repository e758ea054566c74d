import { describePublications } from "../../crew/delivery/publications.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Plan, Step } from "../../ledger/plan.ts";
import { publicationsOf } from "../../ledger/publications.ts";
import type { Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { oneLine } from "../../text/clip.ts";
import { spending } from "../../text/figures.ts";
import { repositoryRoot } from "../../worktree/worktree.ts";
import type { Findings } from "../definition/findings.ts";
import { Graph } from "../definition/graph.ts";
import { paragraphs } from "./assignment.ts";
import { hasFindings } from "./plan.ts";
import { roundsOf } from "./results.ts";

const LISTED = 30;
/** The lines that the briefing asks for, as models write them: also bold, in a list, or as the heading of a list. */
const REMARK =
  /^[-*# ]*(assumed|assumptions?|left open)\**(?::\**|$) *(.*(?:\n+ *[-*] (?!\**(?:assum|left open)).*)*)/gim;
const NO_REMARK = /^(nothing|none|n\/a)?\.?$/i;

/** A step's replies of every round, each later one under what called for it. */
export function allRoundsOf(ledger: Ledger, runId: string, plan: Plan, name: string): string {
  const reviewer = new Graph(plan.steps).reviewerOf(name);
  const reviews = reviewer ? roundsOf(ledger, runId, reviewer, plan.steps[reviewer] as Step) : [];
  const causeOf = (round: number) => {
    const added = plan.followUps?.find((followUp) => followUp.round === round);
    const cause = reviews.find((it) => it.round === round - 1)?.objection?.cause ?? "After the review";
    return oneLine(added ? `Added: ${added.text}` : cause, 300);
  };
  return roundsOf(ledger, runId, name, plan.steps[name] as Step)
    .filter(({ text, hasResult }, index, all) => hasResult && text !== all[index - 1]?.text)
    .map(({ round, text }) => (round === 0 ? text : `### ${causeOf(round)}\n${text}`))
    .join("\n\n");
}

/** A result as a report for someone who was away. Its files and cost are the crew's own record, not a model's word. */
export async function asReport(text: string, run: Run, ledger: Ledger, env: Environment): Promise<string> {
  const { id: runId, usage, progress } = run;
  const { filesChanged } = progress;
  const plan = ledger.workflows.plan(runId);
  const assumed = new Set<string>();
  const open = new Set<string>();
  for (const name of new Graph(plan.steps).order) {
    const step = plan.steps[name] as Step;
    const rounds = roundsOf(ledger, runId, name, step).filter(({ hasResult }) => hasResult);
    for (const [index, round] of rounds.entries()) {
      const source = rounds.length > 1 ? `${name}, round ${index + 1}` : name;
      for (const [, label = "", body = ""] of round.text.matchAll(REMARK))
        for (const remark of body.split(/\n+ *[-*] /).filter((it) => !NO_REMARK.test(it.trim())))
          (/^a/i.test(label) ? assumed : open).add(`${remark.trim()} (${source})`);
    }
    const { findings = [] } = (hasFindings(step) && (rounds.at(-1)?.data as Findings)) || {};
    for (const { severity, title } of findings) open.add(`${oneLine(title, 200)} (${name}, ${severity})`);
  }
  const sent = describePublications(publicationsOf(ledger.runs, runId, progress));
  const summary = [
    "## Summary",
    listed("Files changed", filesChanged, "none"),
    ...(sent ? [sent] : []),
    listed("Assumed", [...assumed], "nothing was reported"),
    listed("Left open", [...open], "nothing was reported"),
    `Spent: ${spending(usage)}.`,
  ];
  const nothing = () =>
    repositoryRoot(ledger.runs.spec(runId).cwd, env).then(
      () => "Nothing was changed.",
      () => "Nothing was changed by an edit. Outside a git repository the crew cannot see what commands change.",
    );
  return paragraphs(filesChanged.length === 0 && !sent && (await nothing()), text, summary.join("\n"));
}

/** The report again, for files that have changed since it was written. */
export function withFilesChanged(report: string, files: readonly string[]): string {
  const at = report.lastIndexOf("## Summary\nFiles changed:");
  if (at < 0 || files.length === 0) return report;
  const summary = report.slice(at).replace(/Files changed:.*(\n- .*)*/, () => listed("Files changed", files, "none"));
  return report.slice(0, at).replace(/^Nothing was changed.*\n\n/, "") + summary;
}

function listed(heading: string, entries: readonly string[], whenEmpty: string): string {
  if (entries.length === 0) return `${heading}: ${whenEmpty}.`;
  const more = entries.length > LISTED ? [`and ${entries.length - LISTED} more`] : [];
  return [`${heading}:`, ...entries.slice(0, LISTED), ...more].join("\n- ");
}
