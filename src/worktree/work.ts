import { readdirSync } from "node:fs";
import { type FileChange, filesChanged } from "./changes.ts";
import type { Checkout } from "./checkout.ts";
import { withoutConversions } from "./conversions.ts";
import { providedIn } from "./ignored-files.ts";
import { decodeName, onDisk, statOf } from "./names.ts";
import { withUserStore } from "./objects.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";

/** What a child has done since its base. */
export interface Work {
  base: string;
  snapshot: Snapshot;
  /** Work in a submodule or a nested repository is one entry, whose path ends in a slash. */
  files: FileChange[];
}

export async function workIn(child: Checkout, base: string): Promise<Work> {
  const snapshot = await takeSnapshot(child, { base, provided: providedIn(child) });
  snapshot.tree = await withoutConversions(child, base, snapshot.tree);
  const files = await filesChanged(snapshot.git, base, snapshot.tree);
  const note = (name: string, status: FileChange["status"]) => {
    const path = `${decodeName(name)}/`;
    if (!files.some((file) => file.path === path)) files.push({ path, status, added: 0, removed: 0 });
  };
  for (const name of snapshot.nested) note(name, "added");
  for (const [name, commit] of snapshot.submodules) if (await holdsWork(child, name, commit)) note(name, "modified");
  return { base, snapshot, files };
}

/** A submodule starts as an empty folder. Checking it out is not work. */
async function holdsWork({ root, git }: Checkout, name: string, commit: string): Promise<boolean> {
  if (!statOf(root, name)?.isDirectory() || readdirSync(onDisk(root, name)).length === 0) return false;
  if (!statOf(root, `${name}/.git`)) return true;
  const folder = `${root}/${decodeName(name)}`;
  const inside = withUserStore(git).with({ GIT_DIR: `${folder}/.git`, GIT_WORK_TREE: folder }, folder);
  const answers = await Promise.all([
    inside.line(["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"]),
    inside.line(["rev-list", "-1", "--all", "--not", "--remotes", "--tags", commit]),
    inside.line(["rev-parse", "HEAD"]),
  ]);
  return answers.join("") !== commit;
}
