import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Comparison, Stage } from "./stage.ts";
import { withProject } from "./sweep.ts";

const [ITEMS, AT_ONCE, FEW] = [24, 2, 20];

/**
 * Compares a sweep in a repository of `--files` files with making and removing a worktree by hand, and a sweep of
 * `--items` items with one of 20. It takes minutes, so there is one round. `--items 0` leaves the second part out.
 */
export function largeSweep(_rounds: number, sizes: { files?: string; items?: string }): Promise<Comparison[]> {
  const [count, many] = [Number(sizes.files ?? 30_000), Number(sizes.items ?? 200)];
  if (!(count >= Math.max(many, ITEMS))) throw new Error(`--files must be at least --items, and at least ${ITEMS}.`);
  const folders = Math.ceil(count / 100);
  const files = Array.from({ length: count }, (_, n) => `src/part-${(n % folders) % 20}/${n % folders}/file-${n}.txt`);
  return withProject(files, AT_ONCE, async (stage, timeSweep) => {
    const perItem = async (items: number) => (await timeSweep(items)).wall / items;
    // Half of the plain commands go before the sweep and half after, so that a drift in the machine's speed cancels.
    const [first, measured, second] = [await timePlain(stage), await perItem(ITEMS), await timePlain(stage)];
    const work = (items: number) => `Per item of ${items}, in ${count} files`;
    const against = "git worktree add and remove";
    const rows = [
      { work: work(ITEMS), measured, against, baseline: (first + second) / ITEMS, unit: "ms", target: 0.5 },
    ];
    if (many === 0) return rows;
    const baseline = await perItem(FEW);
    return [
      ...rows,
      { work: work(many), measured: await perItem(many), against: `of ${FEW}`, baseline, unit: "ms", target: 1 },
    ];
  });
}

async function timePlain({ workspace, home, env }: Stage): Promise<number> {
  const git = (...args: string[]) => promisify(execFile)("git", ["worktree", ...args], { cwd: workspace, env });
  // Git fails on another worktree's record that it finds half written.
  const tried = (...args: string[]) => git(...args).catch(() => git(...args));
  const lane = async (_: unknown, number: number) => {
    const path = join(home, `plain-${number}`);
    for (let item = 0; item < ITEMS / 2 / AT_ONCE; item++) {
      await tried("add", "--quiet", "--detach", path);
      await tried("remove", path);
    }
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return performance.now() - start;
}
