import type { Checkout } from "./checkout.ts";
import type { Pin } from "./folder.ts";
import { recordBranch } from "./held.ts";
import { finishPending } from "./journal.ts";
import { withUserStore } from "./objects.ts";
import { writeRefs } from "./refs.ts";
import { takeSnapshot } from "./snapshot.ts";
import { commit } from "./trees.ts";

export function pinParent(parent: Checkout, id: string): Promise<Pin> {
  const git = withUserStore(parent.git);
  return parent.hold(async () => {
    await finishPending(parent);
    const [{ tree, stagedTree = tree }, head] = await Promise.all([
      takeSnapshot(parent, { withStagedTree: true }),
      git.line(["rev-parse", "--quiet", "--verify", "HEAD"], { mayDecline: true }),
      recordBranch(parent, id),
    ]);
    // Before the first commit, an empty one gives the same status and something to detach at.
    const pin = {
      head: head || (await commit(git, await git.line(["mktree"]), "Start")),
      index: stagedTree,
      base: tree,
    };
    await writeRefs(parent, id, pin);
    return pin;
  });
}
