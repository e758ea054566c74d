import type { Ranking, Standing } from "../../../ledger/attempts.ts";
import { alignedTable } from "../../../text/aligned-table.ts";
import { counted } from "../../../text/figures.ts";

const GROUNDS: Record<Ranking["decidedBy"], string> = {
  user: "by the user, who merged it",
  checks: "by the checks",
  tests: "by the tries' tests, each run on the others' code",
  reviewer: "by a reviewer, after a tie",
  size: "by the smallest diff, after a tie",
};

function describeDecision({ standings, decidedBy, remark }: Ranking): string {
  return `Try ${standings[0]?.try} of ${standings.length} was chosen ${GROUNDS[decidedBy]}.${remark ? ` ${remark}` : ""}`;
}

/** The tries, the best first. */
export function describeRanking(ranking: Ranking): string {
  const { standings } = ranking;
  const rows = standings.map((it, place) => [
    `${it.try}${place === 0 ? " (chosen)" : ""}`,
    it.sessionId ?? "",
    it.model,
    it.checks,
    testsOf(it),
    it.files === 0 ? "none" : `${counted(it.files, "file")}, +${it.added} -${it.removed}`,
  ]);
  const remarks = standings.flatMap((it) => [
    it.reason && `Try ${it.try} did not complete: ${it.reason}`,
    it.hasPrivateTests && `The tests of try ${it.try} need names that only it has, so they count against no other.`,
  ]);
  const table = alignedTable(["Try", "Id", "Model", "Checks", "Others' tests", "Changes"], rows);
  return [describeDecision(ranking), "", table, "", ...remarks.filter(Boolean)].join("\n").trimEnd();
}

function testsOf({ passes, fails }: Standing): string {
  const parts = [passes.length > 0 && `passes ${passes.join(", ")}`, fails.length > 0 && `fails ${fails.join(", ")}`];
  return parts.filter(Boolean).join("; ") || "none run";
}
