import type { Ledger } from "../../ledger/ledger.ts";
import type { Job } from "../../ledger/workflows.ts";
import { counted } from "../../text/figures.ts";
import { describeRanking } from "./attempts/table.ts";
import { describePilot } from "./pilot/table.ts";
import { titleOf } from "./results.ts";

const SHOWN_RANKINGS = 10;

/** A section of Markdown for each pilot of a run that is over, and for each choice among tries. */
export function tablesOf(ledger: Ledger, runId: string): string[] {
  const jobs = ledger.workflows.jobsWithTables(runId);
  const pilots = Map.groupBy(
    jobs.filter(({ pilot }) => pilot?.forecast),
    ({ step }) => step,
  );
  const ofPilots = [...pilots].flatMap(([step, all]) => {
    const latest = all.filter(({ round }) => round === all.at(-1)?.round);
    const forecast = latest[0]?.pilot?.forecast;
    return forecast ? `## Pilot: ${step}\n${describePilot(ledger, latest, forecast)}` : [];
  });
  const ranked = jobs.flatMap(({ attempts, ...job }) => (attempts?.ranking ? { job, ranking: attempts.ranking } : []));
  const ofRankings = ranked
    .slice(0, SHOWN_RANKINGS)
    .map(({ job, ranking }) => `## Attempts: ${subjectOf(job)}\n${describeRanking(ranking)}`);
  const more = ranked.length - SHOWN_RANKINGS;
  if (more > 0) ofRankings.push(`\`crew log ${runId}\` has the tables of ${counted(more, "more item")}.`);
  const sections = [...ofPilots, ...ofRankings];
  // A command has no run of its own, and so no diff.
  if (!jobs.some(({ childId }) => childId)) return sections;
  const hint = `\`crew diff ID\` shows the changes of each.${ranked.length > 0 ? " Tries that lost are kept until `crew clean`." : ""}`;
  return sections.map((section, index) => (index === sections.length - 1 ? `${section}\n${hint}` : section));
}

const subjectOf = ({ step, item }: Job) => (item === undefined ? step : `${step}, ${titleOf(item)}`);
