import type { Environment } from "../system/environment.ts";
import { headOf } from "./folder.ts";
import { findCheckouts, type WorktreeLocation } from "./location.ts";
import { decodeName } from "./names.ts";
import { readRefs } from "./refs.ts";

/**
 * The files of a worktree that hold changes which are not its child's and which are in no commit there. `unstaged` are
 * those that the index lacked too. Nothing where the worktree has no record of its start.
 */
export async function inheritedChanges(location: WorktreeLocation, env: Environment) {
  const { child } = await findCheckouts(location, env);
  const { head, index, base } = await readRefs(child, location.id);
  if (!head || !index || !base) return undefined;
  const between = (before: string, after: string) =>
    child.store.records(["diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after]);
  const now = await headOf(child);
  const [sinceHead, sinceIndex, sinceNow] = await Promise.all([
    between(head, base),
    between(index, base),
    between(head, now),
  ]);
  const committed = new Set(sinceNow);
  const open = (names: string[]) => names.filter((name) => !committed.has(name)).map((name) => decodeName(name));
  return { uncommitted: open(sinceHead), unstaged: open(sinceIndex) };
}
