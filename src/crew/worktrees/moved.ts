import { join } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive } from "../../ledger/run.ts";
import { pathWithin } from "../../system/path-within.ts";
import { hasMovedTo, relink, worktreeIdsAt } from "../../worktree/moved.ts";

/** Where the repository at `workspace` was renamed or moved, the conversations with worktrees of it move along. */
export function followMove(ledger: Ledger, workspace: string): void {
  for (const id of worktreeIdsAt(workspace)) {
    const run = ledger.runs.find(id);
    const location = run && ledger.runs.spec(id).worktree;
    if (!run || !location || !hasMovedTo(workspace, location)) continue;
    const moved = (path: string) => {
      const inside = pathWithin(location.repo, path);
      return inside === undefined ? path : join(workspace, inside);
    };
    ledger.transaction(() => {
      const runs = ledger.runs.inConversation(run.conversation);
      if (runs.some(({ status }) => isActive(status))) return;
      for (const { id, workspace: old } of runs) {
        const spec = ledger.runs.spec(id);
        const worktree = spec.worktree && { ...spec.worktree, repo: moved(spec.worktree.repo) };
        if (worktree?.id === id) relink(workspace, worktree);
        ledger.runs.setSpec(id, { ...spec, cwd: moved(spec.cwd), worktree });
        ledger.runs.setWorkspace(id, moved(old));
      }
    });
  }
}
