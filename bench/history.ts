import { statSync } from "node:fs";
import { CREW, runNode } from "../scripts/processes.ts";
import { resolvePaths } from "../src/cline/files/paths.ts";
import { Ledger } from "../src/ledger/ledger.ts";
import { call } from "../src/testing/index.ts";
import { type Comparison, interleave, onStage, type Stage } from "./stage.ts";
import { PROGRESS, stageRun } from "./staged-runs.ts";

const [FEW, MANY] = [100, 100_000];
const RUNS_PER_CONVERSATION = 10;
const MONTH_MS = 30 * 24 * 3600 * 1000;
const COMMANDS = [["log", "edit"], ["diff"], ["stop", "--all"], ["status"]];
/** Makes a process print its peak memory, in KB, as it ends. */
const PEAK = `data:text/javascript,process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))`;

/** Commands on a ledger with a long history, against the same on a short one. `--items` sets the length. */
export function history(rounds: number, { items }: { items?: string }): Promise<Comparison[]> {
  const many = Number(items ?? MANY);
  return withHistory(FEW, (short) =>
    withHistory(many, async (long) => {
      const comparisons: Comparison[] = [];
      for (const args of COMMANDS) {
        const of = await interleave(rounds, { short: () => sample(short, args), long: () => sample(long, args) });
        for (const unit of ["ms", "MB"] as const)
          comparisons.push({
            work: `crew ${args.join(" ")}, ${many} old runs`,
            measured: of("long", (it) => it[unit]),
            against: `${FEW} old runs`,
            baseline: of("short", (it) => it[unit]),
            unit,
            target: 1.25,
          });
      }
      const size = () => statSync(resolvePaths(long.env).ledger).size / 2 ** 20;
      const before = size();
      await sample(long, ["clean", "--older-than", "7"]);
      const work = "The ledger after crew clean";
      return [...comparisons, { work, measured: size(), against: "before", baseline: before, unit: "MB", target: 0.1 }];
    }),
  );
}

async function sample({ workspace, env }: Stage, args: string[]) {
  const start = performance.now();
  const output = await runNode(["--import", PEAK, CREW, ...args], workspace, env);
  return { ms: performance.now() - start, MB: Number(/peak (\d+)/.exec(output)?.[1]) / 1024 };
}

/** A home with `count` runs of a month ago, and after them one real run that has changed a file. */
function withHistory<T>(count: number, work: (stage: Stage) => Promise<T>): Promise<T> {
  return onStage(
    ({ turn }) => (turn === 0 ? call("run_commands", { commands: ["echo new > a.txt"] }) : "Done."),
    async (stage) => {
      stageOldRuns(stage, count);
      stage.write(".cline/workflows/one.crew.yaml", "steps: { edit: { preset: anvil, task: Edit a.txt. } }");
      await runNode([CREW, "run", "--workflow", "one"], stage.workspace, stage.env);
      return work(stage);
    },
  );
}

function stageOldRuns({ workspace, env }: Stage, count: number): void {
  const ledger = new Ledger(resolvePaths(env));
  const { now } = Date;
  Date.now = () => now() - MONTH_MS;
  try {
    ledger.transaction(() => {
      for (let index = 0; index < count; index++) {
        const conversation = `old-${Math.floor(index / RUNS_PER_CONVERSATION)}`;
        const id = stageRun(ledger, { workspace, conversation, label: `task ${index % 50}` });
        ledger.finish(id, "completed", { ...PROGRESS, text: "A reply of the usual length. ".repeat(30), changes: {} });
      }
    });
  } finally {
    Date.now = now;
    ledger.close();
  }
}
