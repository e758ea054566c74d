import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CREW, runNode } from "../scripts/processes.ts";
import { call, type Script } from "../src/testing/index.ts";
import { type Comparison, inMs, median, onStage, type Stage } from "./stage.ts";

const [FEW, MANY] = [20, 200];
const ALLOWANCE_MS = 50;

/**
 * Runs the bundled sweep over a repository of 200 files, with a model that answers at once. One item runs at a time, so
 * that the time in git can be taken out of the wall time.
 */
export async function sweep(rounds: number): Promise<Comparison[]> {
  const samples: Record<"few" | "many" | "bare", Timing>[] = [];
  for (let round = 0; round < Math.min(rounds, 3); round++)
    samples.push({ few: await time(FEW, "crew"), many: await time(MANY, "crew"), bare: await time(MANY, "bare") });
  const of = (run: "few" | "many" | "bare", part: keyof Timing) => median(samples.map((it) => it[run][part]));
  return [
    inMs(`Per item of ${MANY}, outside git`, of("many", "own"), "its Cline session alone", of("bare", "own")),
    inMs("What the crew adds to that session", of("many", "own") - of("bare", "own"), "the allowance", ALLOWANCE_MS, 1),
    inMs(`Per item of ${MANY}, outside git`, of("many", "own"), `of ${FEW}`, of("few", "own"), 1.2),
    inMs(`Per item of ${MANY}, with git`, of("many", "wall"), `of ${FEW}`, of("few", "wall"), 1.2),
  ];
}

interface Timing {
  wall: number;
  own: number;
}

function time(items: number, engine: "crew" | "bare"): Promise<Timing> {
  const files = Array.from({ length: MANY }, (_, index) => `src/file-${index}.txt`);
  return withProject(files, 1, async (stage, timeSweep) => {
    const GIT_TIMES = stage.write(join(stage.home, "git-times"), "");
    const env = { GIT_TIMES, NODE_OPTIONS: `--import ${new URL("time-git.js", import.meta.url)}` };
    const bare = [fileURLToPath(new URL("bare-sessions.ts", import.meta.url)), ...files];
    const { start, wall } = await timeSweep(items, env, engine === "bare" ? bare : undefined);
    return { wall: wall / items, own: (wall - timeCovered(readFileSync(GIT_TIMES, "utf8"), start)) / items };
  });
}

type TimeSweep = (items: number, env?: object, command?: string[]) => Promise<{ start: number; wall: number }>;

/** Commits `files`. `work` can time a sweep over the first of them, from the reply that lists them to the command's end. */
export function withProject<T>(
  files: string[],
  concurrency: number,
  work: (stage: Stage, timeSweep: TimeSweep) => Promise<T>,
): Promise<T> {
  const now = () => performance.timeOrigin + performance.now();
  let [start, listed] = [0, files];
  const script: Script = ({ system, prompts, turn }) => {
    if (system.startsWith("You are phantom")) {
      start = now();
      return JSON.stringify({ files: listed });
    }
    const path = join(
      /Working directory: (.+) \(/.exec(`${system}${prompts[0]}`)?.[1] ?? "",
      /one file: (.+)/.exec(prompts[0] ?? "")?.[1] ?? "",
    );
    return turn === 0 ? call("editor", { path, old_text: "old", new_text: "new" }) : "Changed.";
  };
  return onStage(script, (stage) => {
    for (const file of files) stage.write(file, `old ${file}\n`);
    stage.git("add", ".");
    // A gc in the background would compete with what is timed.
    stage.git("-c", "gc.auto=0", "commit", "--quiet", "--message=Files");
    stage.git("repack", "-adq");
    stage.write(join(stage.dataDir, "settings/crew.yaml"), `concurrency: ${concurrency}`);
    return work(stage, async (items, env, command = [CREW, "run", "--workflow", "sweep", "Replace old with new."]) => {
      listed = files.slice(0, items);
      await runNode(command, stage.workspace, { ...stage.env, ...env });
      const wall = now() - start;
      const changed = stage.git("diff", "--name-only").trim().split("\n").length;
      if (changed !== items) throw new Error(`The sweep changed ${changed} of ${items} files.`);
      stage.git("checkout", "--quiet", ".");
      return { start, wall };
    });
  });
}

/** How long at least one of the spans was open, from `start` on. */
function timeCovered(log: string, start: number): number {
  const spans = log
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" ").map(Number) as [number, number]);
  let [covered, reached] = [0, start];
  for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
    covered += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return covered;
}
