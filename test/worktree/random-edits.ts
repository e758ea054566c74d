import { chmodSync, lstatSync, rmSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";

export const edits = fc.array(
  fc.record({
    path: fc.constantFrom("a", "a/b", "a/b/c", "-é x", "-é x/\n", "d"),
    kind: fc.constantFrom("text", "binary", "executable", "private", "link", "delete"),
    content: fc.string({ maxLength: 4 }),
    next: fc.constantFrom("leave", "stage", "commit"),
  }),
  { minLength: 1, maxLength: 5 },
);

export function apply(checkout, list) {
  for (const { path, kind, content, next } of list) {
    for (const { index } of path.matchAll(/\//g)) {
      const above = checkout.at(path.slice(0, index));
      if (lstatSync(above, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(above);
    }
    rmSync(checkout.at(path), { recursive: true, force: true });
    checkout.write({ [path]: kind === "binary" ? `\0${content}` : content });
    if (kind === "executable") chmodSync(checkout.at(path), 0o755);
    if (kind === "private") chmodSync(checkout.at(path), 0o600);
    if (kind === "link" || kind === "delete") rmSync(checkout.at(path));
    if (kind === "link") symlinkSync("nowhere", checkout.at(path));
    if (next !== "leave") checkout.git("add", "-A");
    if (next === "commit") checkout.git("commit", "-qm", "work", "--allow-empty");
  }
}
