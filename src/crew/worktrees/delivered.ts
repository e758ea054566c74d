import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { BranchRepository } from "../../worktree/branch.ts";

/** The branch that a run was given. It has a `commit` once it is made. */
export function branchOf(ledger: Ledger, { id, progress }: Run) {
  const { branch } = ledger.runs.spec(id);
  const { hasWorktree: _, ...made } = progress.branch ?? {};
  return branch && { ...branch, ...(made.commands ? made : {}) };
}

/** The patch of the commit with which a run ended. Nothing where it has made no branch. */
export function patchOnBranch(ledger: Ledger, runId: string, env: Environment): Promise<string> | undefined {
  const run = ledger.runs.get(runId);
  const { base, commit } = branchOf(ledger, run) ?? {};
  return base && commit ? new BranchRepository(run.workspace, env).diff(base, commit) : undefined;
}
