import { nulEnded } from "../../system/git.ts";
import { filesChanged, patchBetween, summarise, type WorktreeChanges } from "../changes.ts";
import { takeSnapshot } from "../snapshot.ts";
import { mergeTrees } from "../three-way.ts";
import { isSame, stage, treeEntriesOf } from "../trees.ts";
import type { FileStep, RecordStore } from "./record-store.ts";
import type { Span } from "./spans.ts";

/** What several spans come to. Each `after` is a file as they left it, and `before` is that file without their work. */
export interface NetChange {
  steps: FileStep[];
  /** Files in which someone changed the spans' own lines between two of them, so that `before` lacks that edit. */
  entangled: string[];
  unrecorded: string[];
}

export async function netChange(store: RecordStore, spans: Span[]): Promise<NetChange> {
  const net = new Map<string, FileStep & { at: number }>();
  const entangled = new Set<string>();
  for (const { from, to, steps } of spans.toSorted((a, b) => a.from - b.from)) {
    const editedBetween: { soFar: FileStep; step: FileStep }[] = [];
    for (const step of steps) {
      const soFar = net.get(step.name);
      // Calls that were at work together have seen the same changes.
      if (soFar && from < soFar.at) {
        if (to > soFar.at) Object.assign(soFar, { after: step.after, at: to });
        else if (isSame(step.after, soFar.before)) soFar.before = step.before;
      } else if (!soFar || isSame(soFar.before, step.before)) net.set(step.name, { ...step, at: to });
      else {
        const next = { ...step, before: soFar.before, at: to };
        net.set(step.name, next);
        if (!isSame(soFar.after, step.before)) editedBetween.push({ soFar, step });
      }
    }
    if (editedBetween.length === 0) continue;
    const earlier = editedBetween.map(({ soFar }) => soFar);
    const found = editedBetween.map(({ step }) => step);
    const { tree, conflicts } = await mergeTrees(store.borrowing, await store.sideOf(earlier, "after"), {
      child: await store.sideOf(earlier, "before"),
      parent: await store.sideOf(found, "before"),
    });
    const without = await treeEntriesOf(store.borrowing, tree);
    for (const { name, before } of earlier) {
      const [step, entry] = [net.get(name), without.get(name)];
      if (conflicts.includes(name)) entangled.add(name);
      else if (step)
        step.before = entry && { ...entry, permissions: entry.mode === before?.mode ? before.permissions : undefined };
    }
  }
  const steps = [...net.values()].flatMap(({ at: _, ...step }) => (isSame(step.before, step.after) ? [] : step));
  return {
    steps,
    entangled: steps.flatMap(({ name }) => (entangled.has(name) ? name : [])),
    unrecorded: [...new Set(spans.flatMap(({ unrecorded }) => unrecorded))],
  };
}

const treesOf = (store: RecordStore, steps: FileStep[]) =>
  Promise.all([store.sideOf(steps, "before"), store.sideOf(steps, "after")]);

export async function statOfSteps(store: RecordStore, steps: FileStep[]): Promise<WorktreeChanges> {
  return summarise(steps.length === 0 ? [] : await filesChanged(store.borrowing, ...(await treesOf(store, steps))));
}

export async function patchOfSteps(store: RecordStore, steps: FileStep[]): Promise<string> {
  return steps.length === 0 ? "" : patchBetween(store.borrowing, ...(await treesOf(store, steps)));
}

/** A snapshot of the checkout, in which the steps' files are as they were before. */
export async function treeBefore(store: RecordStore, steps: FileStep[]): Promise<string> {
  const { tree, git } = await takeSnapshot(store.checkout);
  if (steps.length === 0) return tree;
  await stage(
    git,
    steps.filter(({ before }) => !before).map(({ name }) => ({ name, before: { mode: "0", object: tree } })),
  );
  const names = steps.flatMap(({ name, before }) => (before ? name : []));
  if (names.length > 0) {
    // They are kept byte for byte, and a snapshot has them as the user's filters leave them.
    const folder = store.scratchPath();
    const exact = store.borrowing.with({ GIT_INDEX_FILE: store.scratchPath() });
    await exact.run(["read-tree", await store.sideOf(steps, "before")]);
    await exact.run(["checkout-index", "--all", `--prefix=${folder}/`]);
    const aside = git.with({ GIT_WORK_TREE: folder }, folder);
    await aside.run(["update-index", "--add", "--replace", "-z", "--stdin"], { input: nulEnded(names) });
  }
  return git.line(["write-tree"]);
}
