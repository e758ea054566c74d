import { readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { Worktree } from "../../worktree/worktree.ts";

const SUFFIX = ".spares";
const CHECK_SUFFIX = "-check";

/** The scratch worktree in which a workflow checks its items' combined work, one tree at a time. */
export function checkPlaceOf(workflowId: string, worktrees: string): { id: string; path: string } {
  return { id: workflowId + CHECK_SUFFIX, path: join(worktrees, workflowId + CHECK_SUFFIX) };
}

/** Removes the scratch worktrees that killed workflows have left. One that cannot go now is tried again next time. */
export async function removeLeftChecks(ledger: Ledger, worktrees: string, env: Environment): Promise<void> {
  for (const name of await readdir(worktrees).catch(() => [])) {
    const run = name.endsWith(CHECK_SUFFIX) && ledger.runs.find(name.slice(0, -CHECK_SUFFIX.length));
    if (!run || isActive(run.status)) continue;
    const repos = ledger.runs.childrenOf(run.id).flatMap(({ id }) => ledger.runs.spec(id).worktree?.repo ?? []);
    for (const repo of new Set(repos))
      await new Worktree({ ...checkPlaceOf(run.id, worktrees), repo }, env).discard().catch(() => {});
  }
}

/** Where the worktree at `path` finds and leaves spares. Only the children of a workflow at work share any. */
export function sparesFor(ledger: Ledger, runId: string, path: string): string | undefined {
  const parentId = ledger.runs.spec(runId).kind === "step" ? ledger.runs.find(runId)?.parentId : undefined;
  if (!parentId || !isActive(ledger.runs.get(parentId).status)) return undefined;
  return join(dirname(path), parentId + SUFFIX);
}

/** It never rejects: `crew clean` tries again. */
export async function removeSpares(worktrees: string, workflowId: string): Promise<void> {
  await rm(join(worktrees, workflowId + SUFFIX), { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}

/** Removes the spares that killed workflows have left. */
export async function removeLeftSpares(ledger: Ledger, worktrees: string): Promise<void> {
  for (const name of await readdir(worktrees).catch(() => [])) {
    const id = name.slice(0, -SUFFIX.length);
    const run = ledger.runs.find(id);
    if (name.endsWith(SUFFIX) && !(run && isActive(run.status))) await removeSpares(worktrees, id);
  }
}
