import type { Checkout } from "../worktree/checkout.ts";
import { stage, type TreeChange, type TreeEntry } from "../worktree/trees.ts";

// Names and texts hold one character per byte, as git gives them.

export async function textOf({ store }: Checkout, entry?: TreeEntry): Promise<string> {
  return entry?.mode.startsWith("100") ? store.run(["cat-file", "blob", entry.object]) : "";
}

export async function entryOf({ store }: Checkout, text: string, mode = "100644"): Promise<TreeEntry> {
  return { mode, object: await store.line(["hash-object", "-w", "--no-filters", "--stdin"], { input: text }) };
}

export function treeWith(checkout: Checkout, tree: string, changes: TreeChange[]): Promise<string> {
  return checkout.hold(async () => {
    const git = checkout.git.with({ GIT_INDEX_FILE: checkout.scratchPath() });
    await git.run(["read-tree", tree]);
    await stage(git, changes);
    return git.line(["write-tree"]);
  });
}
