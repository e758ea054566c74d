import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Checkout } from "./checkout.ts";

// Commits on a detached HEAD go when the worktree's record does. These are the ones that its files do not show.

export function headOf({ store, gitDir }: Checkout): Promise<string> {
  return store.line(["rev-parse", `worktrees/${basename(gitDir)}/HEAD`]);
}

/** Whether the child checked something else out and left commits of its own behind. */
export async function leftCommitsBehind({ git, gitDir }: Checkout, pinned = "HEAD"): Promise<boolean> {
  if (!["logs/HEAD", "reftable"].some((log) => existsSync(join(gitDir, log)))) return false;
  const log = await git.line(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"]);
  // Newest first, so the line after a checkout has the commit that it left.
  const left = [...log.matchAll(/^\w+ checkout: .*\n(?=(\w+))/gm)].map(([, commit]) => `${commit}\n`);
  if (left.length === 0) return false;
  const kept = ["HEAD", pinned, "--branches", "--tags", "--remotes"];
  return (await git.line(["rev-list", "-1", "--stdin", "--not", ...kept], { input: left.join("") })) !== "";
}
