import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";
import { linkTo } from "./link.ts";

/** What git itself keeps in its folder (see gitrepository-layout(5)), and what the crew does. */
const NOT_A_FILTERS =
  /^([A-Z_]+|(index|sharedindex|config|gc|packed-refs|fsmonitor|crew)\b.*|.*\.lock|branches|common|commondir|description|gitdir|hooks|info|lfs|locked|logs|lost-found|modules|objects|rebase-apply|rebase-merge|refs|reftable|remotes|rr-cache|sequencer|shallow|worktrees)$/;

/**
 * A filter such as git-crypt looks for its keys in the git folder, of which each worktree has its own. Links give it
 * the parent's. LFS needs none, as it looks in the folder that all worktrees share.
 */
export async function shareFilterState(parent: Checkout, child: Checkout): Promise<void> {
  const entries = [...new Set([parent.gitDir, parent.commonDir])].flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (NOT_A_FILTERS.test(name) ? [] : { folder, name })),
  );
  if (entries.length === 0) return;
  if (!(await parent.git.line(["config", "--get-regexp", "^filter\\."], { mayDecline: true }))) return;
  for (const { folder, name } of entries)
    if (!existsSync(join(child.gitDir, name)) && existsSync(join(folder, name)))
      await linkTo(join(folder, name), join(child.gitDir, name), process.platform);
}
