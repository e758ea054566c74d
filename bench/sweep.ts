import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CREW, runNode } from "../scripts/processes.ts";
import { call, type Script } from "../src/testing/index.ts";
import { type Comparison, median, onStage } from "./stage.ts";

const [FEW, MANY] = [20, 200];
const ALLOWANCE_MS = 50;

/**
 * Runs the bundled sweep over a repository of 200 files, with a model that answers at once. One item runs at a time, so
 * that the time in git can be taken out of the wall time. What is left holds each item's Cline session too.
 */
export async function sweep(rounds: number): Promise<Comparison[]> {
  const samples: { few: Timing; many: Timing; parallel: Timing }[] = [];
  for (let round = 0; round < Math.min(rounds, 3); round++)
    samples.push({ few: await time(FEW, 1), many: await time(MANY, 1), parallel: await time(MANY, 16) });
  const of = (size: "few" | "many" | "parallel", part: keyof Timing) => median(samples.map((it) => it[size][part]));
  const unit = "ms";
  return [
    {
      work: `Per item of ${MANY}, outside git`,
      measured: of("many", "own"),
      against: "the allowance",
      baseline: ALLOWANCE_MS,
      unit,
      target: 1,
    },
    {
      work: "The same",
      measured: of("many", "own"),
      against: `of ${FEW}`,
      baseline: of("few", "own"),
      unit,
      target: 1.2,
    },
    {
      work: `Per item of ${MANY}, with git`,
      measured: of("many", "wall"),
      against: `of ${FEW}`,
      baseline: of("few", "wall"),
      unit,
      target: 1.2,
    },
    {
      work: "The same, 16 at a time",
      measured: of("parallel", "wall"),
      against: "one at a time",
      baseline: of("many", "wall"),
      unit,
    },
  ];
}

interface Timing {
  wall: number;
  own: number;
}

async function time(items: number, concurrency: number): Promise<Timing> {
  const files = Array.from({ length: MANY }, (_, index) => `src/file-${index}.txt`);
  const now = () => performance.timeOrigin + performance.now();
  let start = 0;
  const script: Script = ({ system, prompts, turn }) => {
    if (system.startsWith("You are phantom")) {
      start = now();
      return JSON.stringify({ files: files.slice(0, items) });
    }
    const path = join(
      /Working directory: (.+) \(/.exec(system)?.[1] ?? "",
      /one file: (.+)/.exec(prompts[0] ?? "")?.[1] ?? "",
    );
    return turn === 0 ? call("editor", { path, old_text: "old", new_text: "new" }) : "Changed.";
  };
  return onStage(script, async (stage) => {
    for (const file of files) stage.write(file, `old ${file}\n`);
    stage.git("add", ".");
    stage.git("commit", "--quiet", "--message=Files");
    stage.write(join(stage.dataDir, "settings/crew.yaml"), `concurrency: ${concurrency}`);
    const GIT_TIMES = stage.write(join(stage.home, "git-times"), "");
    const env = { ...stage.env, GIT_TIMES, NODE_OPTIONS: `--import ${new URL("time-git.js", import.meta.url)}` };
    await runNode([CREW, "run", "--workflow", "sweep", "Replace old with new."], stage.workspace, env);
    const wall = now() - start;
    const changed = stage.git("diff", "--name-only").trim().split("\n").length;
    if (changed !== items) throw new Error(`The sweep changed ${changed} of ${items} files.`);
    return { wall: wall / items, own: (wall - timeCovered(readFileSync(GIT_TIMES, "utf8"), start)) / items };
  });
}

/** How long at least one of the spans was open, from `start` on. */
function timeCovered(log: string, start: number): number {
  const spans = log
    .trim()
    .split("\n")
    .map((line) => line.split(" ").map(Number) as [number, number]);
  let [covered, reached] = [0, start];
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    covered += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return covered;
}
