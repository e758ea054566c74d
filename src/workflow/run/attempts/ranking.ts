import type { Ranking, Standing } from "../../../ledger/attempts.ts";
import type { CrossResult } from "../../../verify/cross-tests.ts";

const CHECKS_ORDER = { verified: 0, tests_changed: 1, unverified: 1, failed: 2, unfinished: 3 };

/** What can tell tries apart after their checks. Each is asked only where those before it have left a tie. */
export interface Examiner {
  /** Here `tests` and `code` are the numbers of tries. */
  crossTest(tries: Standing[]): Promise<CrossResult[]>;
  testsItsChange(standing: Standing): Promise<boolean>;
  /** The number of the best try, or only a remark where no reviewer could tell. */
  review(tries: Standing[], results: CrossResult[]): Promise<{ best?: number; remark?: string }>;
}

/** Ranks the tries, of which at least one has completed. `merged` is the number of one that the user has merged. */
export async function rank(standings: readonly Standing[], examiner: Examiner, merged?: number): Promise<Ranking> {
  let leaders = standings.map((standing) => ({ ...standing }));
  let beaten: Standing[] = [];
  /** Keeps those with the lowest score. */
  function keepBest(score: (standing: Standing) => number): void {
    const least = Math.min(...leaders.map(score));
    beaten = [...leaders.filter((it) => score(it) > least).sort((a, b) => score(a) - score(b)), ...beaten];
    leaders = leaders.filter((it) => score(it) === least);
  }
  const decided = (decidedBy: Ranking["decidedBy"], remark?: string): Ranking => ({
    standings: [...leaders, ...beaten],
    decidedBy,
    remark,
  });

  keepBest((it) => Number(it.try !== merged));
  if (merged) return decided("user");
  keepBest(({ reason }) => Number(reason !== undefined));
  // Doing nothing breaks no check, and has the smallest diff.
  keepBest(({ files }) => Number(files === 0));
  keepBest(({ checks }) => CHECKS_ORDER[checks]);
  if (leaders.length === 1) return decided("checks");

  const results = await examiner.crossTest(leaders);
  for (const standing of leaders) Object.assign(standing, recordOf(standing.try, results));
  const failsOnMine = (own: Standing, other: number) => has(results, own.try, other, "failed");
  // Where two fail each other's tests, either may be the one that is wrong. That counts for less.
  keepBest((it) => it.fails.filter((other) => !failsOnMine(it, other)).length);
  keepBest(({ fails }) => fails.length);
  if (leaders.some(({ hasPrivateTests }) => hasPrivateTests) && (await anyHasSharedTests(leaders, examiner)))
    keepBest(({ hasPrivateTests }) => Number(hasPrivateTests ?? false));
  if (leaders.length === 1) return decided("tests");

  const { best, remark } = await examiner.review(leaders, results);
  keepBest((it) => Number(it.try !== best));
  if (leaders.length === 1) return decided("reviewer", remark);
  keepBest(({ added, removed }) => added + removed);
  return decided("size", remark);
}

const has = (results: CrossResult[], tests: number, code: number, outcome: CrossResult["outcome"]) =>
  results.some((it) => it.tests === tests && it.code === code && it.outcome === outcome);

function recordOf(number: number, results: CrossResult[]): Pick<Standing, "passes" | "fails" | "hasPrivateTests"> {
  const authors = (wanted: CrossResult["outcome"]) =>
    results.filter(({ code, outcome }) => code === number && outcome === wanted).map(({ tests }) => tests);
  const own = results.filter(({ tests }) => tests === number);
  const hasPrivateTests = own.length > 0 && own.every(({ outcome }) => outcome === "private");
  return { passes: authors("passed"), fails: authors("failed"), hasPrivateTests: hasPrivateTests || undefined };
}

/** Whether the task can be tested without private names. Tests that pass on the old code too do not show that. */
async function anyHasSharedTests(leaders: Standing[], examiner: Examiner): Promise<boolean> {
  for (const author of leaders)
    if (leaders.some(({ passes }) => passes.includes(author.try)) && (await examiner.testsItsChange(author)))
      return true;
  return false;
}
