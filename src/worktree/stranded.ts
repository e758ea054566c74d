import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Checkout } from "./checkout.ts";

// Commits on a detached HEAD go when the worktree's record does. These are the ones that its files do not show.

export function headOf({ store, gitDir }: Checkout): Promise<string> {
  return store.line(["rev-parse", `worktrees/${basename(gitDir)}/HEAD`]);
}

/** Whether the child checked something else out and left commits of its own behind. */
export async function leftCommitsBehind({ git, gitDir }: Checkout, pinned = "HEAD"): Promise<boolean> {
  const file = join(gitDir, "logs", "HEAD");
  const log = existsSync(file) ? readFileSync(file, "latin1") : "";
  const left = [...log.matchAll(/^(\w+) [^\t\n]*\tcheckout: /gm)].map(([, commit]) => `${commit}\n`);
  if (left.length === 0) return false;
  const kept = ["HEAD", pinned, "--branches", "--tags", "--remotes"];
  return (await git.line(["rev-list", "-1", "--stdin", "--not", ...kept], { input: left.join("") })) !== "";
}
