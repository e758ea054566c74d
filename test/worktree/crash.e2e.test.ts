import { expect, test } from "vitest";
import { inAnotherProcess, WRITES } from "./another-process.ts";
import { BARE, lines, repositoryWith } from "./repository.ts";

async function readyToMerge() {
  const { user, env, open } = repositoryWith({ a: lines(), file: "f", z: lines() });
  const child = await open();
  child.write({ a: lines({ 1: "child\nchild" }), file: null, "file/x": "x", z: lines({ 1: "child" }) });
  user.write({ a: lines({ 10: "user" }) });
  const merged = { a: lines({ 1: "child\nchild", 10: "user" }), "file/x": "x", z: lines({ 1: "child" }) };
  const killedAt = async (dieAt, counted, method = "merge", onto = undefined) =>
    (await inAnotherProcess(env, { place: child.place, method, dieAt, counted, onto })) === "killed";
  return { user, env, child, merged, killedAt, open };
}

test("a merge killed before any of its writes is finished by the next", async () => {
  let point = 1;
  for (; ; point++) {
    const { user, child, merged, killedAt } = await readyToMerge();
    if (!(await killedAt(point, WRITES))) break;
    expect((await child.tree.merge()).outcome).not.toBe("conflict");
    expect(user.files()).toEqual(merged);
    expect(await child.tree.merge()).toEqual({ outcome: "nothing" });
  }
  expect(point).toBeGreaterThan(10);
});

const BEFORE_Z = [1, ["renameSync"], "merge", "/z"];

test("after a kill, an edit on top of a merged file stays, and so does the child's later work", async () => {
  const { user, child, merged, killedAt } = await readyToMerge();
  await killedAt(...BEFORE_Z);
  expect(user.files()).toEqual({ ...merged, z: lines() });
  user.write({ a: "rewritten" });
  child.write({ z: lines({ 1: "later" }) });
  expect((await child.tree.merge()).changes.summary).toBe("4 files changed, +4 -3");
  expect(user.files()).toEqual({ ...merged, a: "rewritten", z: lines({ 1: "later" }) });
});

test("after a kill, an edit of a file that was still to come is merged", async () => {
  const { user, child, merged, killedAt } = await readyToMerge();
  await killedAt(...BEFORE_Z);
  user.write({ z: lines({ 8: "user" }) });
  expect((await child.tree.merge()).outcome).toBe("merged");
  expect(user.files()).toEqual({ ...merged, z: lines({ 1: "child", 8: "user" }) });
});

test("a write that fails takes the earlier ones back, and one to another disk is copied", async () => {
  const { user, env, child, merged } = await readyToMerge();
  const [dieAt, counted, method, onto] = BEFORE_Z;
  const failing = (errorCode) => inAnotherProcess(env, { place: child.place, method, dieAt, counted, onto, errorCode });
  const before = user.files();
  await expect(failing("ENOSPC")).rejects.toThrow(/could not write to .*ENOSPC/);
  expect(user.files()).toEqual(before);
  expect((await failing("EXDEV")).outcome).toBe("merged");
  expect(user.files()).toEqual(merged);
});

test("a sibling never starts from half a merge", async () => {
  const { child, merged, killedAt, open } = await readyToMerge();
  await killedAt(...BEFORE_Z);
  expect((await open("two")).files()).toEqual(merged);
  expect(await child.tree.removeIfUnchanged()).toBe(true);
});

test("a killed rebase is finished before the work is read", async () => {
  const { user, child, merged, killedAt } = await readyToMerge();
  user.write({ b: "user" });
  expect(await killedAt(1, ["renameSync"], "rebase", "/b")).toBe(true);
  await child.tree.merge();
  expect([user.files(), child.files()]).toEqual(Array(2).fill({ ...merged, b: "user" }));
});

test("a half-made worktree is made anew", async () => {
  const { user, env, childAt } = repositoryWith({ a: "a" });
  user.write({ b: "b" });
  let point = 4;
  for (; ; point++) {
    const child = childAt(`c${point}`);
    await child.tree.pin();
    const order = { place: child.place, method: "open", dieAt: point, counted: ["spawn"] };
    if ((await inAnotherProcess(env, order)) !== "killed") break;
    expect(child.tree.exists()).toBe(false);
    expect(await child.tree.open(BARE)).toEqual({ fresh: true });
    expect([child.files(), child.status()]).toEqual([user.files(), user.status()]);
  }
  expect(point).toBeGreaterThan(5);
});

test("processes that merge into one file at once take turns", async () => {
  const { user, env, open } = repositoryWith({ a: lines() });
  const rows = [0, 3, 6, 9];
  const children = await Promise.all(rows.map((row) => open(`c${row}`)));
  for (const [n, child] of children.entries()) child.write({ a: lines({ [rows[n]]: "new" }) });
  const results = await Promise.all(children.map(({ place }) => inAnotherProcess(env, { place, method: "merge" })));
  expect(results.map((result) => result.outcome)).toEqual(rows.map(() => "merged"));
  expect(user.read("a")).toBe(lines({ 0: "new", 3: "new", 6: "new", 9: "new" }));
});
