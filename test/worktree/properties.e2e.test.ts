import * as fc from "fast-check";
import { expect, test } from "vitest";
import { apply, edits } from "./random-edits.ts";
import { repositoryWith } from "./repository.ts";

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
