import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CREW, runNode, startNode } from "../scripts/processes.ts";
import { startTemporal } from "../scripts/temporal.ts";
import { call, createScratchHome, type Script, startScriptedModel } from "../src/testing/index.ts";
import { type Comparison, inMs, interleave } from "./stage.ts";

const [WORKERS, SLOTS, FILES] = [4, 2, 200];
const WAITING = { jobs: 16, seconds: 20 };
const [FEW, MANY] = [2, 12];
const WARM_UP_MS = 5_000;
const ALLOWANCE_MS = 1_500;

/** The processor time of this process's children that have ended, with theirs. Linux counts it in hundredths of a second. */
function childrenCpuMs(): number {
  const fields = readFileSync("/proc/self/stat", "utf8")
    .replace(/^.*\) /, "")
    .split(" ");
  return (Number(fields[13]) + Number(fields[14])) * 10;
}

/** A real Temporal server, a git remote on this disk, and workers with homes of their own. */
export async function workers(rounds: number): Promise<Comparison[]> {
  let delayMs = 0;
  const script: Script = ({ prompts, turn }) =>
    turn === 0
      ? call("run_commands", { commands: [`echo new >> ${/Your item: (\S+)/.exec(prompts[0] ?? "")?.[1]}`] })
      : { text: "Changed.", delayMs };
  const model = await startScriptedModel(script);
  const own = await createScratchHome(model.origin);
  const server = await startTemporal(own.home);
  const gitRemote = join(own.home, "remote.git");
  const settings = JSON.stringify({ workers: { address: server.address, gitRemote } });
  const closers: (() => Promise<void>)[] = [];

  async function addWorker(): Promise<void> {
    const { home, dataDir, env, write, remove } = await createScratchHome(model.origin);
    write(join(dataDir, "settings/crew.yaml"), settings);
    const { child, done } = startNode([CREW, "worker", "--slots", String(SLOTS)], home, env);
    closers.push(async () => {
      child.kill();
      await done.then(remove);
    });
    const ended = await Promise.race([
      done,
      new Promise<void>((resolve) => child.stdout?.once("data", () => resolve())),
    ]);
    if (ended) throw new Error(ended.output);
  }

  const files = Array.from({ length: FILES }, (_, index) => `file-${index}.txt`);
  async function time(jobs: number, flags: string[], concurrency?: number) {
    const work = {
      preset: "anvil",
      isolation: "worktree",
      task: "Change it.",
      foreach: files.slice(0, jobs),
      concurrency,
    };
    own.write(join(own.dataDir, "settings/workflows/w.crew.yaml"), JSON.stringify({ steps: { work } }));
    const [start, cpu] = [performance.now(), childrenCpuMs()];
    await runNode([CREW, "run", "--workflow", "w", ...flags], own.workspace, own.env);
    const taken = { wall: performance.now() - start, cpu: childrenCpuMs() - cpu };
    const changed = own.git("diff", "--name-only").trim().split("\n").length;
    if (changed !== jobs) throw new Error(`The run changed ${changed} of ${jobs} files.`);
    own.git("checkout", "--quiet", ".");
    return taken;
  }
  /** The difference of two runs leaves out the start and the end. */
  const perJob = (flags: string[]) => async () => {
    const [few, many] = [await time(FEW, flags, 1), await time(MANY, flags, 1)];
    return { wall: (many.wall - few.wall) / (MANY - FEW), cpu: (many.cpu - few.cpu) / (MANY - FEW) };
  };

  try {
    own.git("init", "--quiet", "--bare", gitRemote);
    own.write(join(own.dataDir, "settings/crew.yaml"), settings);
    for (const file of files) own.write(file, `old ${file}\n`);
    own.git("add", ".");
    own.git("commit", "--quiet", "--message=Files");
    await addWorker();
    await time(FEW, ["--workers"]);
    const of = await interleave(Math.min(rounds, 3), { local: perJob([]), remote: perJob(["--workers"]) });
    const [local, remote] = [of("local", ({ wall }) => wall), of("remote", ({ wall }) => wall)];

    delayMs = WAITING.seconds * 1000;
    const one = await time(WAITING.jobs, ["--workers"]);
    for (let count = 1; count < WORKERS; count++) await addWorker();
    // As the first was, the new workers are warmed, by jobs that wait long enough to fill every slot.
    delayMs = WARM_UP_MS;
    await time(WORKERS * SLOTS, ["--workers"]);
    delayMs = WAITING.seconds * 1000;
    const four = await time(WAITING.jobs, ["--workers"]);
    return [
      inMs(
        `${WAITING.jobs} jobs that wait ${WAITING.seconds} s, on ${WORKERS} workers`,
        four.wall,
        "on one",
        one.wall,
        1 / 3.2,
      ),
      inMs("A job on a worker", remote, "a local one", local),
      inMs("What a worker adds to a job", remote - local, "the allowance", ALLOWANCE_MS, 1),
      inMs(
        "The coordinator's processor time for a job",
        of("remote", ({ cpu }) => cpu),
        "for a local one",
        of("local", ({ cpu }) => cpu),
      ),
      inMs("The same, for a job that waits", four.cpu / WAITING.jobs, "its wait", delayMs),
    ];
  } finally {
    await Promise.all(closers.map((close) => close()));
    await Promise.all([server.kill(), model.close()]);
    own.remove();
  }
}
