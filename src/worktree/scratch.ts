import { existsSync } from "node:fs";
import type { Environment } from "../system/environment.ts";
import { Checkout } from "./checkout.ts";
import { writeRefs } from "./refs.ts";
import { type IgnoredFiles, Worktree, type WorktreeLocation } from "./worktree.ts";

/** Checks `tree` out at `place` for as long as `use` takes. What a killed process left there is replaced. */
export async function inScratchWorktree<T>(
  place: WorktreeLocation,
  tree: string,
  ignoredFiles: IgnoredFiles,
  env: Environment,
  use: () => Promise<T>,
): Promise<T> {
  const worktree = new Worktree(place, env);
  if (existsSync(place.path)) await worktree.discard();
  try {
    await worktree.pin();
    await writeRefs(await Checkout.around(place.repo, env), place.id, { base: tree });
    await worktree.open(ignoredFiles);
    return await use();
  } finally {
    await worktree.discard();
  }
}
