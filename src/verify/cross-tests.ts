import { isDeepStrictEqual } from "node:util";
import type { Edit } from "../worktree/combine.ts";
import type { CheckRun, CheckRunner } from "./check-runner.ts";
import { Solution, type Suite } from "./solution.ts";
import { isWorse } from "./verdict.ts";

/** A file that cannot be loaded names only the first thing that it misses. */
const PRUNINGS = 4;

/** One solution's new tests on another's code. Both are given by their place in the list. */
export interface CrossResult {
  tests: number;
  code: number;
  /** `private`: the tests need names that only their author has, and so say nothing. */
  outcome: "passed" | "failed" | "private";
  /** The tests that failed, where the output names them. */
  failing?: string[];
}

/** Runs the new tests of each solution to `task` on the code of each other one. */
export async function crossTest(runner: CheckRunner, edits: readonly Edit[], task: string): Promise<CrossResult[]> {
  const solutions: Solution[] = [];
  for (const edit of edits) solutions.push(await Solution.read(runner, edit));
  const results: CrossResult[] = [];
  for (const [tests, author] of solutions.entries())
    for (const [code, rival] of solutions.entries())
      if (rival !== author && author.hasNewTests)
        results.push({ tests, code, ...(await outcomeOf(runner, author, rival, task)) });
  return results;
}

/** Whether a solution's new tests fail on the code from which it started, and so test its change. */
export async function testsItsChange(runner: CheckRunner, edit: Edit): Promise<boolean> {
  const author = await Solution.read(runner, edit);
  return failsOnOldCode(runner, author, author.suite);
}

async function outcomeOf(
  runner: CheckRunner,
  author: Solution,
  rival: Solution,
  task: string,
): Promise<Pick<CrossResult, "outcome" | "failing">> {
  let { suite } = author;
  let output = "";
  for (let pruning = 0; pruning <= PRUNINGS; pruning++) {
    const failures = await failuresOf(runner, author, await rival.with(suite));
    if (failures.length === 0)
      return { outcome: pruning === 0 || (await failsOnOldCode(runner, author, suite)) ? "passed" : "private" };
    output += failures.map((failure) => `${failure.output}\n`).join("");
    const shared = await author.suiteFor(rival, task, output);
    if (isDeepStrictEqual(shared, suite))
      return { outcome: "failed", failing: failures.flatMap(({ failing }) => failing).slice(0, 10) };
    if ((await failuresOf(runner, author, await author.with(shared))).length > 0) break;
    suite = shared;
  }
  return { outcome: "private" };
}

async function failsOnOldCode(runner: CheckRunner, author: Solution, suite: Suite): Promise<boolean> {
  const { before } = author.edit;
  const old = await Solution.read(runner, { before, after: before });
  return (await failuresOf(runner, author, await old.with(suite))).length > 0;
}

/** What fails for the tests' own author is held against nobody. */
async function failuresOf(runner: CheckRunner, author: Solution, tree: string): Promise<CheckRun[]> {
  const { checks } = await runner.run(tree);
  if (checks.every(({ passed }) => passed)) return [];
  const own = await runner.run(author.edit.after);
  return checks.filter((check, index) => !check.passed && isWorse(own.checks[index], check));
}
