import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { catalog } from "./catalog.ts";
import { context } from "./context.ts";
import { fanOut, teams } from "./fan-out.ts";
import { guard } from "./guard.ts";
import { history } from "./history.ts";
import { largeSweep } from "./large-sweep.ts";
import { firstChild, latency } from "./latency.ts";
import { memory } from "./memory.ts";
import { page } from "./page.ts";
import { pilot, pilotSeeds } from "./pilot.ts";
import { pluginLoad } from "./plugin-load.ts";
import { promptCache } from "./prompt-cache.ts";
import { queue } from "./queue.ts";
import { replay } from "./replay.ts";
import { restart } from "./restart.ts";
import { sandbox } from "./sandbox.ts";
import { schemas } from "./schemas.ts";
import { startUp } from "./start-up.ts";
import { sweep } from "./sweep.ts";
import { workers } from "./workers.ts";

const BENCHMARKS = {
  "fan-out": fanOut,
  teams,
  memory,
  latency,
  "first-child": firstChild,
  schemas,
  "start-up": startUp,
  "plugin-load": pluginLoad,
  queue,
  sweep,
  "large-sweep": largeSweep,
  pilot,
  "pilot-seeds": pilotSeeds,
  workers,
  guard,
  sandbox,
  history,
  restart,
  catalog,
  context,
  replay,
  "prompt-cache": promptCache,
  page,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    transcripts: { type: "string" },
    window: { type: "string" },
    files: { type: "string" },
    items: { type: "string" },
  },
});
const unknown = positionals.find((name) => !(name in BENCHMARKS));
const rounds = Number(values.rounds);
if (unknown || !(rounds >= 1)) {
  console.error(
    `Usage: npm run bench -- [${Object.keys(BENCHMARKS).join("] [")}] [--rounds N] [--transcripts DIR] [--window N] [--files N] [--items N]`,
  );
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}, medians of interleaved rounds\n`);
for (const [name, run] of Object.entries(BENCHMARKS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  for (const { work, measured, against, baseline, unit, target } of await run(rounds, values)) {
    const ratio = measured / baseline;
    const times = Number.isFinite(ratio) ? `; ${ratio.toFixed(2)}×` : "";
    const verdict = target === undefined ? "" : ` (target ${target}×: ${ratio <= target ? "met" : "MISSED"})`;
    const figure = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
    console.log(`${work}: ${figure(measured)}; ${against}: ${figure(baseline)}${times}${verdict}`);
  }
}
