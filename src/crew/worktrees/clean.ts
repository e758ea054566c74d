import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { HandoffStore, isConversationId } from "../../handoff/store.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import type { Environment } from "../../system/environment.ts";
import { Checkout } from "../../worktree/checkout.ts";
import { reclaim } from "../../worktree/reclaim.ts";
import { pruneRecord } from "../../worktree/record/prune.ts";
import { RecordStore } from "../../worktree/record/record-store.ts";
import { removeKeptFiles } from "./kept.ts";
import { isUnchosen, isUnmerged, worktreeOf } from "./run-worktree.ts";
import { removeLeftChecks, removeLeftSpares } from "./spare-folders.ts";
import { removeUnchosen } from "./unchosen.ts";

export interface Cleaned {
  runs: number;
  handoffs: number;
  /** The worktrees of tries that lost, which go whatever their age. */
  tries: number;
  /** The runs whose unmerged work kept their conversation. */
  kept: Run[];
  /** Of the snapshots that nothing needed any more. A dry run does not count them. */
  freedBytes: number;
}

export interface CleanOptions {
  handoffRoot: string;
  worktrees: string;
  env: Environment;
  idleMs: number;
  dryRun: boolean;
}

type Cleaning = CleanOptions & { time: number };

/**
 * Removes the conversations in which no run is active, no work is unmerged and nothing has changed for `idleMs`. A
 * conversation goes whole or not at all, so that what remains can still be resumed under its budget.
 */
export async function clean(ledger: Ledger, options: CleanOptions): Promise<Cleaned> {
  // Before the clock is read, because it changes the runs that crashed.
  ledger.recover();
  const cleaning = { ...options, time: Date.now() - options.idleMs };
  const { handoffRoot, time, dryRun } = cleaning;
  if (!dryRun) ledger.sweepLocks();
  const tries = await removeUnchosen(ledger, cleaning.env, dryRun);
  const { kept, emptied } = await removeEmptyWorktrees(ledger, cleaning, tries);
  const checkouts = dryRun ? [] : await checkoutsOf(ledger, cleaning);
  const freedBytes = dryRun ? 0 : await giveSpaceBack(ledger, checkouts, cleaning);
  const removed: string[] = [];
  const result = ledger.transaction(() => {
    const spared = new Set(kept.map(({ conversation }) => conversation));
    const idle = ledger.conversations.quietSince(time).filter(({ id }) => !spared.has(id));
    const quiet = new Map(idle.map(({ id, runs }) => [id, runs]));
    const withoutRuns = (existsSync(handoffRoot) ? readdirSync(handoffRoot) : []).filter(
      (id) =>
        isConversationId(id) &&
        statSync(join(handoffRoot, id)).mtimeMs <= time &&
        ledger.runs.inConversation(id).length === 0,
    );
    const cleaned = { runs: 0, handoffs: 0, tries: tries.length, kept, freedBytes };
    for (const id of [...quiet.keys(), ...withoutRuns]) {
      const store = new HandoffStore(handoffRoot, id);
      const files = store.list();
      if (files.some(({ savedAt }) => savedAt > time)) continue;
      cleaned.runs += quiet.get(id) ?? 0;
      cleaned.handoffs += files.length;
      if (dryRun) continue;
      removed.push(...ledger.runs.inConversation(id).map((run) => run.id));
      ledger.conversations.remove(id);
      store.remove();
    }
    if (!dryRun) removeKeptFiles(ledger, cleaning.worktrees);
    // Last, because it makes a run look recently changed.
    for (const { id, status, progress } of emptied.flatMap((id) => ledger.runs.find(id) ?? []))
      if (!isActive(status)) ledger.runs.update(id, { ...progress, worktree: undefined });
    for (const run of dryRun ? [] : tries.flatMap((id) => ledger.runs.find(id) ?? []).filter(isUnchosen))
      ledger.runs.update(run.id, {
        ...run.progress,
        worktree: { path: run.progress.worktree?.path ?? "", state: "discarded" },
      });
    return cleaned;
  });
  for (const checkout of checkouts)
    result.freedBytes += await checkout.hold(() => pruneRecord(new RecordStore(checkout), removed));
  return result;
}

/** Spares and unneeded snapshots serve nobody, so they go whatever their age. */
async function giveSpaceBack(ledger: Ledger, checkouts: Checkout[], { worktrees, env }: Cleaning): Promise<number> {
  await removeLeftChecks(ledger, worktrees, env);
  await removeLeftSpares(ledger, worktrees);
  let freed = 0;
  for (const checkout of new Map(checkouts.map((it) => [it.commonDir, it])).values()) freed += await reclaim(checkout);
  return freed;
}

/** Those in which the idle conversations have worked. */
async function checkoutsOf(ledger: Ledger, { env }: Cleaning): Promise<Checkout[]> {
  const runs = ledger.conversations.quietSince(Date.now()).flatMap(({ id }) => ledger.runs.inConversation(id));
  const folders = runs.flatMap(({ id, workspace }) => {
    const { cwd, worktree } = ledger.runs.spec(id);
    return [workspace, worktree?.repo ?? cwd];
  });
  const checkouts = new Map<string, Checkout>();
  for (const folder of new Set(folders)) {
    // The folder may be gone, or in no repository.
    const checkout = await Checkout.around(folder, env).catch(() => undefined);
    if (checkout && existsSync(join(checkout.commonDir, "crew"))) checkouts.set(checkout.gitDir, checkout);
  }
  return [...checkouts.values()];
}

/** It asks git, because a crash leaves the ledger behind the disk. */
async function removeEmptyWorktrees(ledger: Ledger, { env, time, dryRun }: Cleaning, gone: string[]) {
  const emptied: string[] = [];
  const kept: Run[] = [];
  const needed = new Set<string>();
  const runs = ledger.conversations.quietSince(time).flatMap(({ id }) => ledger.runs.inConversation(id).reverse());
  for (const run of runs) {
    const worktree = worktreeOf(ledger, run.id, env);
    if (!worktree || needed.has(run.id) || gone.includes(run.id)) continue;
    const isEmpty = dryRun
      ? await worktree.changes().then(
          ({ files }) => files.length === 0,
          () => false,
        )
      : await worktree.removeIfUnchanged();
    if (isEmpty && !dryRun && isUnmerged(run)) emptied.push(run.id);
    if (isEmpty) continue;
    kept.push(run);
    for (const { id } of ledger.runs.lineage(run.id)) needed.add(id);
  }
  return { kept, emptied };
}
