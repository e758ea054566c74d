import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "../../ledger/ledger.ts";
import { clip } from "../../text/clip.ts";
import { type KeptFiles, keptRootOf } from "../../worktree/kept-files.ts";

const NAMED = 8;
const START = "Files that git ignores are not merged";

function listed(names: string[]): string {
  const more = names.length > NAMED ? `, and ${names.length - NAMED} more` : "";
  return (
    names
      .slice(0, NAMED)
      .map((name) => clip(name, 150))
      .join(", ") + more
  );
}

export function describeKept({ folder, kept, tooLarge }: KeptFiles): string {
  const copied = kept.length > 0 && `. Until \`crew clean\` you can copy them from ${folder}: ${listed(kept)}`;
  const left = tooLarge.length > 0 && ` These are too large to keep, and go with the worktree: ${listed(tooLarge)}.`;
  return `${START}${copied || ""}.${left || ""}`;
}

/** A run has one such note, the latest. */
export const withKeptNote = (notes: string[], note: string) => [
  note,
  ...notes.filter((other) => !other.startsWith(START)),
];

/** Deletes what was kept for runs that are no longer in the ledger. */
export function removeKeptFiles(ledger: Ledger, worktrees: string): void {
  const root = keptRootOf(worktrees);
  for (const id of existsSync(root) ? readdirSync(root) : [])
    if (!ledger.runs.find(id)) rmSync(join(root, id), { recursive: true, force: true });
}
