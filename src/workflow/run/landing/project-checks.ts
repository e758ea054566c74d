import { join, relative, resolve } from "node:path";
import type { Crew } from "../../../crew/crew.ts";
import { checkSetting } from "../../../crew/verifying/run-verifier.ts";
import type { Settings } from "../../../settings/schema.ts";
import { CheckRunner } from "../../../verify/check-runner.ts";
import { isWorse } from "../../../verify/verdict.ts";
import { withEdit } from "../../../worktree/combine.ts";
import type { TreeChecks } from "./batches.ts";

/** The project's checks for a step's combined work, where `childId` was allowed to run them on its own. */
export function projectChecksOf(
  { ledger, project }: Crew,
  settings: Settings,
  runId: string,
  childId: string,
  signal: AbortSignal,
): TreeChecks | undefined {
  const spec = ledger.runs.spec(childId);
  const { worktree, verify } = spec;
  const hasRun = ledger.runs.get(childId).progress.verification?.checks.some(({ passed }) => passed !== undefined);
  if (!worktree || !verify || !hasRun || ledger.runs.spec(runId).planMode) return undefined;
  const cwd = join(worktree.repo, relative(worktree.path, resolve(spec.cwd, verify.folder)));
  const open = () => CheckRunner.open({ ...checkSetting(runId, spec, settings, project, signal), cwd });
  const run = async (tree: string) => (await open()).run(tree);
  return {
    withEdit: async (tree, edit) => withEdit((await open()).checkout.store, tree, edit),
    passes: async (tree) => (await run(tree)).passed,
    async newFailure(start, tree) {
      const [before, after] = [await run(start), await run(tree)];
      return after.checks.find((check, index) => !check.passed && isWorse(before.checks[index], check));
    },
  };
}
