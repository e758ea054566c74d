import { mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Crew } from "../../../crew/crew.ts";
import { shellOf } from "../../../crew/sandboxing.ts";
import { PREPARE_SECONDS } from "../../../crew/worktrees/run-worktree.ts";
import { checkPlaceOf, sparesFor } from "../../../crew/worktrees/spare-folders.ts";
import type { Settings } from "../../../settings/schema.ts";
import { runShell } from "../../../shell/run-shell.ts";
import { readTestOutput } from "../../../verify/test-output.ts";
import { isWorse } from "../../../verify/verdict.ts";
import { Checkout } from "../../../worktree/checkout.ts";
import { withEdit } from "../../../worktree/combine.ts";
import { environmentIn } from "../../../worktree/command-environment.ts";
import { inScratchWorktree } from "../../../worktree/scratch.ts";
import { checkOf } from "../check-command.ts";
import type { JobRequest } from "../step-executor.ts";
import type { Failure, TreeChecks } from "./batches.ts";
import { projectChecksOf } from "./project-checks.ts";

/** Such a check, or one in such a folder, would have to run again for every item. */
const NAMES_ITEM = /\{\{\s*item\b|CREW_ITEM/;

/** The check that the combined work of a step must pass, if it has one. `childId` is any of its children. */
export function checksOf(
  crew: Crew,
  settings: Settings,
  { runId, definition: step, values }: JobRequest,
  childId: string,
  signal: AbortSignal,
): TreeChecks | undefined {
  if (!step.check) return projectChecksOf(crew, settings, runId, childId, signal);
  const { ledger, project } = crew;
  const { worktree, cwd, inExtension, check: approved } = ledger.runs.spec(childId);
  if (!worktree || NAMES_ITEM.test(`${step.check.run} ${step.workingDirectory}`)) return undefined;
  // The file may have been mended since the child completed. The extension has approved only what the child ran.
  const check = inExtension || ledger.runs.spec(runId).inExtension ? approved : checkOf(step.check, values);
  if (!check) return undefined;
  const { CREW_ITEM: _, ...variables } = check.variables;
  const { prepare, ...ignoredFiles } = settings.worktrees;
  const { id, path } = checkPlaceOf(runId, dirname(worktree.path));
  const place = { id, repo: worktree.repo, path, spares: sparesFor(ledger, childId, path) };

  const runThere = async (): Promise<Failure | undefined> => {
    if (ledger.runs.spec(runId).planMode) throw new Error("Its check cannot run in plan mode.");
    const env = await environmentIn(place, project.env);
    const run = async (command: string, shown: string, cwd: string, timeoutSeconds: number) => {
      mkdirSync(cwd, { recursive: true });
      const shell = shellOf(project, { runId, spec: ledger.runs.spec(runId), settings });
      const output = await runShell(shell, command, {
        worktree: place,
        cwd,
        env: { ...env, ...variables },
        timeoutSeconds,
        signal,
      });
      signal.throwIfAborted();
      return output === undefined ? undefined : { command: shown, output };
    };
    const failure =
      (prepare && (await run(prepare, prepare, path, PREPARE_SECONDS))) ||
      (await run(check.command, check.shown, join(path, relative(worktree.path, cwd)), check.timeoutSeconds));
    ledger.runs.log(runId, "check", `${failure ? "failed" : "passed"} before landing: ${check.shown}`);
    return failure;
  };
  const known = new Map<string, Failure | undefined>();
  const failureIn = async (tree: string) => {
    if (!known.has(tree)) known.set(tree, await inScratchWorktree(place, tree, ignoredFiles, project.env, runThere));
    return known.get(tree);
  };
  return {
    withEdit: async (tree, edit) => withEdit((await Checkout.around(place.repo, project.env)).store, tree, edit),
    passes: async (tree) => !(await failureIn(tree)),
    async newFailure(start, tree) {
      const [was, now] = [await failureIn(start), await failureIn(tree)];
      const runOf = (failure: Failure) => ({ ...failure, passed: false, ...readTestOutput(failure.output) });
      return now && isWorse(was && runOf(was), runOf(now)) ? now : undefined;
    },
  };
}
