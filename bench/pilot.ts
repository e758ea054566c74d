import { join } from "node:path";
import { stringify } from "yaml";
import { CREW, runNode } from "../scripts/processes.ts";
import type { Forecast } from "../src/ledger/pilot.ts";
import { sha256 } from "../src/system/builtin.ts";
import type { Script } from "../src/testing/index.ts";
import { choosePilot, forecastOf } from "../src/workflow/run/pilot/forecast.ts";
import { type Comparison, median, onStage } from "./stage.ts";

const [ITEMS, PILOT, SEEDS_A_ROUND] = [30, 3, 4];
const [MEDIAN_BYTES, PROMPT_BYTES, DOLLARS_A_BYTE] = [6000, 4000, 2e-6];
/** For the runs that are timed: an item of the median size then takes a second. */
const MS_A_DOLLAR = 50_000;

const MANY_SEEDS = 1000;
const CASES = [
  ["cost follows size", 0],
  ["one item in ten costs five times that", 0.1],
] as const;

const ninetieth = (sorted: number[]) => sorted[Math.ceil(sorted.length * 0.9) - 1] ?? Number.NaN;

interface Item {
  bytes: number;
  cost: number;
}

interface Outcome {
  forecast: Forecast;
  cost: number;
  seconds: number;
}

/**
 * Runs steps of 30 uneven items with a pilot of 3, and compares each forecast with what the other 27 then took. The
 * items are files, or else names that give no hint of their size.
 */
export async function pilot(rounds: number): Promise<Comparison[]> {
  const seeds = Array.from({ length: rounds * SEEDS_A_ROUND }, (_, index) => index + 1);
  const rows: Comparison[] = [];
  const compare = (work: string, figure: (errors: number[]) => number, files: number[], names: number[]) =>
    rows.push({ work, measured: figure(files), against: "without sizes", baseline: figure(names), unit: "%" });
  const errorsOf = (outcomes: Outcome[], unit: "cost" | "seconds") =>
    outcomes.map((it) => 100 * Math.abs(it.forecast[unit] / it[unit] - 1)).sort((a, b) => a - b);

  for (const [name, surprises] of CASES) {
    const steps = seeds.map((seed) => itemsOf(seed, surprises));
    const [files, names] = [errorsOf(await run(steps, true), "cost"), errorsOf(await run(steps, false), "cost")];
    compare(`Median error in cost, where ${name}`, median, files, names);
    compare("Its 90th percentile", ninetieth, files, names);
  }
  const steps = seeds.slice(0, rounds).map((seed) => itemsOf(seed, 0));
  const timed = async (areFiles: boolean) => errorsOf(await run(steps, areFiles, MS_A_DOLLAR), "seconds");
  compare("Median error in time, 8 items at once", median, await timed(true), await timed(false));
  return rows;
}

/** The same choice and forecast of cost without running a subagent, so that there can be many more seeds. */
export async function pilotSeeds(): Promise<Comparison[]> {
  const errorsOf = (surprises: number, areFiles: boolean) =>
    Array.from({ length: MANY_SEEDS }, (_, index) => {
      const items = itemsOf(index + 1, surprises);
      const first = choosePilot(
        items.map(({ bytes }) => (areFiles ? bytes : 0)),
        PILOT,
      );
      const samples = first.map((place) => ({ cost: items[place]?.cost ?? 0, tokens: 0, seconds: 0, unpriced: false }));
      const rest = items.reduce((sum, { cost }, place) => sum + (first.includes(place) ? 0 : cost), 0);
      return 100 * Math.abs(forecastOf(samples, ITEMS - PILOT, 1).cost / rest - 1);
    }).sort((a, b) => a - b);
  return CASES.flatMap(([name, surprises]) => {
    const [files, names] = [errorsOf(surprises, true), errorsOf(surprises, false)];
    const row = (work: string, figure: (errors: number[]) => number) => ({
      work,
      measured: figure(files),
      against: "without sizes",
      baseline: figure(names),
      unit: "%",
    });
    return [row(`Median error in cost, where ${name}`, median), row("Its 90th percentile", ninetieth)];
  });
}

/** Sizes are log-normal with a sigma of 1, and so is the luck of each item, with a sigma of 0.3. */
function itemsOf(seed: number, surprises: number): Item[] {
  let count = 0;
  const uniform = () => (Number.parseInt(sha256(`${seed} ${count++}`).slice(0, 12), 16) + 0.5) / 16 ** 12;
  const logNormal = (sigma: number) =>
    Math.exp(sigma * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()));
  return Array.from({ length: ITEMS }, () => {
    const bytes = Math.round(MEDIAN_BYTES * logNormal(1));
    return { bytes, cost: (PROMPT_BYTES + bytes) * DOLLARS_A_BYTE * logNormal(0.3) * (uniform() < surprises ? 5 : 1) };
  });
}

/** One workflow with a step for each list of items, one step after the other. */
function run(lists: Item[][], areFiles: boolean, msADollar = 0): Promise<Outcome[]> {
  const requests = lists.map((): { cost: number; from: number; to: number }[] => []);
  const script: Script = ({ prompts }) => {
    // The results of the step before come first, and name its items.
    const [, step, place] = /Read item-(\d+)-(\d+)/.exec(prompts[0] ?? "") ?? [];
    const cost = lists[Number(step)]?.[Number(place)]?.cost ?? 0;
    const [from, delayMs] = [Date.now(), cost * msADollar];
    requests[Number(step)]?.push({ cost, from, to: from + delayMs });
    return { text: "Done.", delayMs, usage: { input: 100, output: 10, cost } };
  };
  return onStage(script, async (stage) => {
    const steps = lists.map((items, step) => {
      const foreach = items.map((_, place) => `item-${step}-${place}`);
      if (areFiles)
        for (const [place, name] of foreach.entries()) stage.write(name, "x".repeat(items[place]?.bytes ?? 0));
      const after = step > 0 && { needs: [`s${step - 1}`] };
      return [`s${step}`, { task: "Read {{item}}.", foreach, pilot: PILOT, concurrency: 8, ...after }];
    });
    stage.write(join(stage.dataDir, "settings/crew.yaml"), "conversation: { maxChildren: 10000, maxCost: 10000 }");
    stage.write(join(stage.dataDir, "settings/workflows/w.crew.yaml"), stringify({ steps: Object.fromEntries(steps) }));
    const output = await runNode([CREW, "run", "--workflow", "w", "--json"], stage.workspace, stage.env);
    const result: { steps: { forecast: Forecast }[] } = JSON.parse(/^\{.*^\}/ms.exec(output)?.[0] ?? "");
    return result.steps.map(({ forecast }, step) => {
      const all = requests[step] ?? [];
      if (all.length !== ITEMS) throw new Error(`Step ${step} made ${all.length} requests for ${ITEMS} items.`);
      const end = (some: typeof all) => Math.max(...some.map(({ to }) => to));
      const rest = all.slice(PILOT);
      const cost = rest.reduce((sum, it) => sum + it.cost, 0);
      return { forecast, cost, seconds: (end(rest) - end(all.slice(0, PILOT))) / 1000 };
    });
  });
}
