import { join, relative, resolve } from "node:path";
import type { Crew } from "../../../crew/crew.ts";
import { checkSetting } from "../../../crew/verifying/run-verifier.ts";
import type { Run } from "../../../ledger/run.ts";
import type { Settings } from "../../../settings/schema.ts";
import { CheckRunner, type CheckSetting } from "../../../verify/check-runner.ts";

/**
 * Runs a try's checks on other trees: the project's, and the step's own. They need no further approval, because the
 * try has been allowed to run the same commands.
 */
export async function runnersOf({ ledger, project }: Crew, settings: Settings, run: Run, signal: AbortSignal) {
  const spec = ledger.runs.spec(run.id);
  const { worktree, verify, check } = spec;
  const workflowId = run.parentId ?? "";
  if (!worktree || ledger.runs.spec(workflowId).planMode) return {};
  const shared = checkSetting(workflowId, spec, settings, project, signal);
  const open = (folder: string, setting: Partial<CheckSetting> = {}) => {
    const cwd = join(worktree.repo, relative(worktree.path, resolve(spec.cwd, folder)));
    return CheckRunner.open({ ...shared, ...setting, cwd });
  };
  const hasRun = run.progress.verification?.checks.some(({ passed }) => passed !== undefined);
  return {
    ofProject: verify && hasRun ? await open(verify.folder) : undefined,
    ofStep:
      check &&
      (await open(".", {
        commands: [check.command],
        timeoutSeconds: check.timeoutSeconds,
        env: { ...project.env, ...check.variables },
        // The same command means something else with another item's variables.
        memory: new Map(),
      })),
  };
}
