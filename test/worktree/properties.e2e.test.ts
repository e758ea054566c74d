import { chmodSync, lstatSync, rmSync, symlinkSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { repositoryWith } from "./repository.ts";

const edits = fc.array(
  fc.record({
    path: fc.constantFrom("a", "a/b", "a/b/c", "-é x", "-é x/\n", "d"),
    kind: fc.constantFrom("text", "binary", "executable", "link", "delete"),
    content: fc.string({ maxLength: 4 }),
    next: fc.constantFrom("leave", "stage", "commit"),
  }),
  { minLength: 1, maxLength: 5 },
);

function apply(checkout, list) {
  for (const { path, kind, content, next } of list) {
    for (const { index } of path.matchAll(/\//g)) {
      const above = checkout.at(path.slice(0, index));
      if (lstatSync(above, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(above);
    }
    rmSync(checkout.at(path), { recursive: true, force: true });
    checkout.write({ [path]: kind === "binary" ? `\0${content}` : content });
    if (kind === "executable") chmodSync(checkout.at(path), 0o755);
    if (kind === "link" || kind === "delete") rmSync(checkout.at(path));
    if (kind === "link") symlinkSync("nowhere", checkout.at(path));
    if (next !== "leave") checkout.git("add", "-A");
    if (next === "commit") checkout.git("commit", "-qm", "work", "--allow-empty");
  }
}

test("a child starts as the parent is; a merge is whole or changes nothing", async () => {
  const property = fc.asyncProperty(edits, edits, fc.option(edits, { freq: 2 }), async (start, work, meanwhile) => {
    const { user, open } = repositoryWith({ keep: "keep" });
    apply(user, start);
    const child = await open();
    expect([child.files(), child.status()]).toEqual([user.files(), user.status()]);
    apply(child, work);
    apply(user, meanwhile ?? []);
    const [before, done] = [user.files(), child.files()];
    const { outcome } = await child.tree.merge();
    if (!meanwhile) expect(user.files()).toEqual(done);
    if (outcome === "conflict") expect(user.files()).toEqual(before);
    const { conflicts } = await child.tree.rebase();
    expect(conflicts.length > 0).toBe(outcome === "conflict");
    if (outcome === "conflict") expect((await child.tree.merge()).outcome).toBe("conflict");
    else expect(child.files()).toEqual(user.files());
    expect(await child.tree.removeIfUnchanged()).toBe(outcome !== "conflict");
  });
  await fc.assert(property, { seed: 5, numRuns: 15, endOnFailure: true });
});
