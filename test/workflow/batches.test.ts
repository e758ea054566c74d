import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import PQueue from "p-queue";
import { expect, test } from "vitest";
import { Batches } from "../../src/workflow/run/landing/batches.ts";

/** A tree is a list of the items in it. Each item works for so many ticks, and then offers what it began from plus itself. */
async function sweep(durations, concurrency, failuresIn) {
  const add = (tree, item) => [...tree.split(" "), item].sort().join(" ");
  const checked = new Set();
  const check = (tree) => checked.add(tree) && failuresIn(tree.split(" "));
  const landed = ["start"];
  const blamed = [];
  let left = durations.length;
  const checks = {
    withEdit: async (tree, { item }) => add(tree, item),
    passes: async (tree) => check(tree).length === 0,
    newFailure: async (start, tree) => check(tree).find((failure) => !check(start).includes(failure)),
  };
  const batches = new Batches(new PQueue({ concurrency: 1 }), checks, () => left);
  const slots = new PQueue({ concurrency });
  const job = async (duration, index) => {
    const leaveSlot = await new Promise((granted) => slots.add(() => new Promise(granted)));
    const [item, before] = [`${index}`, landed.at(-1)];
    for (let ticks = 0; ticks < duration; ticks++) await tick();
    const edit = { item, before, after: add(before, item) };
    const isWorse = failuresIn(edit.after.split(" ")).length > failuresIn(before.split(" ")).length;
    if (isWorse) blamed.push(item);
    else
      await new Promise((done, fail) =>
        batches.offer({
          isChecked: true,
          isUrgent: false,
          onWait: leaveSlot,
          read: async () => ({ edit, onto: landed.at(-1) }),
          merge: async () => !done(landed.push(add(landed.at(-1), item))),
          blame: () => done(blamed.push(item)),
          fail,
        }),
      );
    leaveSlot();
    left--;
    batches.reconsider();
  };
  await Promise.all(durations.map(job));
  return { items: landed.at(-1).split(" "), blamed, checks: checked.size };
}

const durations = fc.array(fc.nat(6), { minLength: 1, maxLength: 40, size: "max" });
const concurrency = fc.integer({ min: 1, max: 12 });

test("with random incompatible pairs, the landed tree passes and only an item whose partner landed is blamed", async () => {
  const pair = fc.uniqueArray(fc.nat(20).map(String), { minLength: 2, maxLength: 2 });
  const property = fc.asyncProperty(
    durations,
    concurrency,
    fc.array(pair, { maxLength: 8 }),
    fc.constantFrom([], ["an old failure"]),
    async (durations, concurrency, pairs, old) => {
      const failuresIn = (items) => [
        ...old,
        ...pairs.filter((it) => it.every((item) => items.includes(item))).map(String),
      ];
      const { items, blamed } = await sweep(durations, concurrency, failuresIn);
      expect(failuresIn(items)).toEqual(old);
      expect([...items, ...blamed].sort()).toEqual([...Object.keys(durations), "start"].sort());
      for (const item of blamed) expect(failuresIn([...items, item])).not.toEqual(old);
    },
  );
  await fc.assert(property, { seed: 17, numRuns: 200 });
});

test("when all pass, there is at most one check for every four items, and none for one at a time", async () => {
  const property = fc.asyncProperty(durations, concurrency, async (durations, concurrency) => {
    const { blamed, checks } = await sweep(durations, concurrency, () => []);
    expect(blamed).toEqual([]);
    expect(checks).toBeLessThanOrEqual(concurrency === 1 ? 0 : Math.max(1, durations.length / 4));
  });
  await fc.assert(property, { seed: 17, numRuns: 200 });
});
