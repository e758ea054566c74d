import type { Browser } from "playwright-core";
import { findChromium, launchChromium, NO_BROWSER, startUi } from "../scripts/browser.ts";
import { resolvePaths } from "../src/cline/files/paths.ts";
import { Ledger } from "../src/ledger/ledger.ts";
import { type Comparison, median, onStage } from "./stage.ts";
import { PROGRESS, stageWave } from "./staged-runs.ts";

const [FEW, MANY] = [100, 1000];
/** Scrolls three rows at each of 240 frames, turning at the ends, and resolves to the frames' lengths. */
const SCROLL = `(async () => {
  const list = document.getElementById("runs");
  const frames = [];
  let [step, last] = [84, await new Promise(requestAnimationFrame)];
  while (frames.length < 240) {
    const before = list.scrollTop;
    list.scrollTop += step;
    if (list.scrollTop === before) step = -step;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
})()`;

type Sample = Record<"frameWork" | "meanFrame" | "board" | "idle", number>;

/** `crew ui` in Chromium, while sixteen runs keep changing. */
export async function page(rounds: number): Promise<Comparison[]> {
  if (!findChromium()) {
    console.log(`page: skipped, because ${NO_BROWSER}`);
    return [];
  }
  const browser = await launchChromium();
  const samples = new Map<number, Sample[]>([FEW, MANY].map((count) => [count, []]));
  try {
    for (let round = 0; round < rounds; round++)
      for (const [count, taken] of samples) taken.push(await sample(browser, count));
  } finally {
    await browser.close();
  }
  const of = (count: number, key: keyof Sample) => median(samples.get(count)?.map((it) => it[key]) ?? []);
  const scaling = (work: string, key: keyof Sample, target?: number) => ({
    work: `${work}, 1,000 runs`,
    measured: of(MANY, key),
    against: "100 runs",
    baseline: of(FEW, key),
    unit: "ms",
    target,
  });
  return [
    scaling("The page's processor time per frame", "frameWork", 1.5),
    scaling("Mean frame while scrolling", "meanFrame"),
    scaling("A poll after a change", "board", 10),
    scaling("A poll with nothing new", "idle", 1.5),
  ];
}

function sample(browser: Browser, count: number): Promise<Sample> {
  return onStage(
    () => "",
    async ({ workspace, env }) => {
      const ledger = new Ledger(resolvePaths(env));
      const running = stageWave(ledger, workspace, "bench", count).slice(-16);
      const ui = await startUi(workspace, env);
      const tab = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      try {
        const { origin, hash } = new URL(ui.link);
        const headers = { authorization: `Bearer ${hash.slice(1)}` };
        const poll = async (revision = "") =>
          (await fetch(`${origin}/api/board?revision=${revision}`, { headers })).text();
        const { revision } = JSON.parse(await poll());
        const [board, idle] = [await timed(poll), await timed(() => poll(revision))];

        await tab.goto(ui.link);
        await tab.locator("#runs [role=option]").first().waitFor();
        // The thread's own clock does not count the time that other programs take.
        const devtools = await tab.context().newCDPSession(tab);
        await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
        const work = setInterval(() => {
          for (const id of running) ledger.runs.update(id, { ...PROGRESS, activity: `step ${Date.now()}` });
        }, 200);
        const frames = await tab.evaluate<number[]>(SCROLL).finally(() => clearInterval(work));
        const meanFrame = frames.reduce((sum, ms) => sum + ms) / frames.length;
        const { metrics } = await devtools.send("Performance.getMetrics");
        const seconds = metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
        return { frameWork: (seconds * 1000) / frames.length, meanFrame, board, idle };
      } finally {
        await Promise.all([tab.close(), ui.stop()]);
        ledger.close();
      }
    },
  );
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < 21) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return median(times);
}
