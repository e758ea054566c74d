import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";

/** What one worktree keeps under refs/crew/<id>/. Most point at trees, which `git log --all` passes over. */
export interface Refs {
  /** The parent's commit and staged tree at the pin. */
  head?: string;
  index?: string;
  /** The tree that the child's unmerged work is measured against. */
  base?: string;
  /** The trees that a journal names. */
  before?: string;
  after?: string;
  next?: string;
  /** The two sides of the last rebase, whose names label its conflict markers. */
  child?: string;
  parent?: string;
}

export const shortRef = (id: string, name: string) => `crew/${id}/${name}`;

export async function readRefs({ store }: Checkout, id: string): Promise<Refs> {
  const lines = await store.line(["for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", `refs/crew/${id}/`]);
  return Object.fromEntries(lines ? lines.split("\n").map((line) => line.split(" ")) : []);
}

/** Sets the refs named, and deletes those given as undefined. */
export async function writeRefs({ store, commonDir }: Checkout, id: string, refs: Refs): Promise<void> {
  const orders = Object.entries(refs).map(([name, object]) =>
    object ? `update refs/${shortRef(id, name)} ${object}` : `delete refs/${shortRef(id, name)}`,
  );
  if (orders.length === 0) return;
  const write = () => store.run(["update-ref", "--stdin"], { input: ["start", ...orders, "commit", ""].join("\n") });
  await write().catch(() => {
    // Nobody else writes these refs, so a lock that outlasts git's patience was left by a killed git.
    for (const name of Object.keys(refs))
      rmSync(join(commonDir, "refs", `${shortRef(id, name)}.lock`), { force: true });
    return write();
  });
}

export function dropRefs(checkout: Checkout, id: string, refs: Refs): Promise<void> {
  return writeRefs(checkout, id, Object.fromEntries(Object.keys(refs).map((name) => [name, undefined])));
}
