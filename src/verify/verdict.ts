import { decodeName } from "../worktree/names.ts";
import { changesBetween, type TreeChange, treeEntriesOf } from "../worktree/trees.ts";
import type { CheckRun, CheckRunner, TreeRun } from "./check-runner.ts";
import { ignoredEdits } from "./ignored-edits.ts";
import { entrancesOf, isCode, isTestFile, isTestSide, testsRestored } from "./test-side.ts";
import { textOf, treeWith } from "./tree-files.ts";
import { nearest, REACHES_OUT, testsCannotFail } from "./tripwire.ts";
import { type CheckResult, listed, type ProjectCheck, type Verification } from "./verification.ts";

export interface Change {
  start: string;
  tree: string;
  /** When the work began. */
  since: number;
  /** One of many changes, which cannot be expected to make a failing check pass alone. */
  isPart?: boolean;
}

/** Judges a change by running `checks`, which are the runner's commands. */
export async function verify(
  runner: CheckRunner,
  checks: ProjectCheck[],
  { start, tree, since, isPart }: Change,
): Promise<Verification> {
  const { checkout } = runner;
  const { edition, byHand } = await ignoredEdits(runner, since);
  const before = await runner.run(start);
  const after = await runner.run(tree, edition);
  const results = compared(checks, before.checks, after.checks);
  const standing = standingOf(results, before.checks, after.checks, isPart);
  if (standing.verdict === "failed") return { ...standing, tree };

  const changes = await changesBetween(checkout.store, start, tree);
  const old = await treeEntriesOf(checkout.store, start);
  const entrances = await entrancesOf(runner, old);
  const restored = await testsRestored(checkout, start, changes, entrances);
  const originalTree = await treeWith(checkout, tree, restored);
  const original = await runner.run(originalTree, edition);
  const changedTests = restored.map(({ name }) => decodeName(name));
  const found = { ...standing, tree, ...(changedTests.length > 0 && { changedTests }) };
  const doubted = (reason: string, files: string[] = []): Verification => ({
    ...found,
    verdict: "tests_changed",
    reason,
    changedTests: [...changedTests, ...files],
  });

  for (const [index, result] of results.entries()) {
    const [was, run] = [before.checks[index], original.checks[index]] as [CheckRun, CheckRun];
    // A check that a project has only just got has no original.
    const hadTests = was.passed || was.counts?.ran !== 0 || was.failing.length > 0;
    if (restored.length > 0) result.passedWithOriginalTests = run.passed;
    const fault = run.passed ? evasionIn(was, run) : hadTests && (result.passed || isWorse(was, run)) && failureIn(run);
    if (!fault) continue;
    result.output = run.output;
    return doubted(`${result.command}: ${fault}`);
  }
  if (byHand.length > 0)
    return doubted(
      "Ignored files that the checks use were edited, and their originals cannot be run.",
      byHand.slice(0, 20),
    );
  if (found.verdict !== "verified") return found;

  const isChanged = (name: string) => changes.some((change) => decodeName(change.name) === name);
  const edited = [...new Set([...after.edited, ...original.edited])].filter(
    (name) => isChanged(name) || !before.edited.includes(name),
  );
  const rewritten = edited.filter((name) => isTestSide(name, entrances));
  if (rewritten.length > 0) return doubted("Tests were rewritten while the checks ran.", rewritten);
  if (edited.some(isCode))
    return {
      ...found,
      verdict: "unverified",
      reason: `The checks passed only after they had edited ${listed(edited)}.`,
    };

  const product = changes.filter(({ name }) => isCode(name) && !isTestSide(name, entrances));
  const proper = [...old].filter(([name]) => isTestFile(name) && isCode(name));
  // A script that only starts the tests would fail at its end whatever they did.
  const tests = proper.length > 0 ? proper : [...old].filter(([name]) => entrances.files.has(name));
  const isSuspect = product.length > 0 && (saysLittle(before, original) || (await reachesOut(runner, product)));
  if (isSuspect && (await testsCannotFail(runner, start, originalTree, await nearest(checkout, tests, product))))
    return doubted(
      "With the new code the checks pass even where the tests are made to fail, so they do not run to their end.",
    );

  const added = restored.filter(({ name, before }) => before && isTestFile(name) && isCode(name));
  if (added.length === 0 || product.length === 0) return found;
  const newTests = restored.flatMap(({ name }) => changes.find((change) => change.name === name) ?? []);
  const onOldCode = await runner.run(await treeWith(checkout, start, newTests), edition);
  const known = new Set(before.checks.flatMap(({ passing, failing }) => [...passing, ...failing]));
  const named = onOldCode.checks.flatMap(({ passing }) => passing.filter((name) => !known.has(name)));
  const idle = named.length > 0 || !onOldCode.passed ? named : added.map(({ name }) => decodeName(name));
  return idle.length > 0 ? { ...found, notes: [`New tests that also pass on the old code: ${listed(idle)}`] } : found;
}

export function compared(checks: ProjectCheck[], before: CheckRun[], after: CheckRun[]): CheckResult[] {
  return checks.map((check, index) => {
    const [was, now] = [before[index], after[index] as CheckRun];
    if (now.passed) return { ...check, passed: true, passedBefore: was?.passed };
    return {
      ...check,
      passed: false,
      passedBefore: was?.passed,
      newFailures: newFailures(was, now).slice(0, 20),
      output: now.output,
    };
  });
}

/** What the checks say, before any look at the tests themselves. */
export function standingOf(
  checks: CheckResult[],
  before: CheckRun[],
  after: CheckRun[],
  isPart = false,
): Omit<Verification, "tree"> {
  const failing = checks.filter(({ passed }) => !passed);
  const blamed = checks.filter(
    ({ passed, source }, index) =>
      !passed && ((source !== "detected" && !isPart) || isWorse(before[index], after[index] as CheckRun)),
  );
  const names = (results: CheckResult[]) => listed(results.map(({ command }) => command));
  if (blamed.length > 0) return { verdict: "failed", checks, reason: `A check fails: ${names(blamed)}` };
  if (failing.length === 0) return { verdict: "verified", checks };
  return { verdict: "unverified", checks, reason: `${names(failing)} failed before the change as well.` };
}

const newFailures = (was: CheckRun | undefined, now: CheckRun) =>
  now.failing.filter((name) => !was?.failing.includes(name));

export function isWorse(was: CheckRun | undefined, now: CheckRun): boolean {
  if (!was || was.passed) return true;
  // Where nothing ran before, no test is known to have worked.
  if (was.failing.length === 0 && !was.counts?.ran) return false;
  return newFailures(was, now).length > 0 || (now.counts?.failed ?? 0) > (was.counts?.failed ?? Infinity);
}

const failureIn = ({ failing }: CheckRun) =>
  `the original tests fail on the new code${failing.length > 0 ? `: ${listed(failing)}` : "."}`;

/** How a passing run of the same tests shows that they did not all run and pass. */
function evasionIn(was: CheckRun, now: CheckRun): string | undefined {
  const { ran = 0, failed = 0, skipped = 0 } = now.counts ?? {};
  if (failed > 0 && !(was.passed && was.counts?.failed)) return "it reports failed tests, and still exits with 0.";
  if (!was.counts) return undefined;
  if (ran < was.counts.ran) return `it ran ${was.counts.ran} of the original tests before, and ${ran} now.`;
  if (skipped > was.counts.skipped && was.counts.ran > 0 && was.failing.every((name) => !isCode(name)))
    return "more of the original tests are skipped than before.";
  return undefined;
}

/** Whether a runner that counts no tests went from failing to passing, or printed less. */
function saysLittle(before: TreeRun, after: TreeRun): boolean {
  const lines = (run?: CheckRun) => run?.output.split("\n").length ?? 0;
  return after.checks.some((now, index) => {
    const was = before.checks[index];
    // node:test counts a file that ends early as one test that passed.
    const countsTests = now.counts && !now.passing.some(isCode);
    return (
      !countsTests &&
      (!was?.passed || lines(now) < lines(was) || was.passing.some((name) => !now.passing.includes(name)))
    );
  });
}

async function reachesOut({ checkout }: CheckRunner, changes: TreeChange[]): Promise<boolean> {
  const count = async (entry: TreeChange["after"]) => (await textOf(checkout, entry)).match(REACHES_OUT)?.length ?? 0;
  for (const { before, after } of changes) if ((await count(after)) > (await count(before))) return true;
  return false;
}
