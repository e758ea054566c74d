import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CLINE, CREW, runNode } from "../scripts/processes.ts";
import {
  createScratchHome,
  type ProviderChoice,
  type ScratchHome,
  type Script,
  type ScriptedModelOptions,
  startScriptedModel,
} from "../src/testing/index.ts";

export interface Stage extends ScratchHome {
  install(concurrency?: number): Promise<void>;
  cline(...args: string[]): Promise<string>;
}

/** Runs `work` in a scratch home whose model follows `script`. */
export async function onStage<T>(
  script: Script,
  work: (stage: Stage) => Promise<T>,
  options: ProviderChoice & ScriptedModelOptions = {},
): Promise<T> {
  const model = await startScriptedModel((request) => {
    // A thousand children's requests would weigh on the process that keeps the time.
    model.requests.length = 0;
    return script(request);
  }, options);
  const home = await createScratchHome(model.origin, options);
  // Without this, `--act` starts a hub daemon, which competes for the processor.
  const env = { ...home.env, CLINE_SESSION_BACKEND_MODE: "local" };
  try {
    return await work({
      ...home,
      async install(concurrency = 16) {
        await runNode([CREW, "install"], home.workspace, env);
        home.write(
          join(home.dataDir, "settings/crew.yaml"),
          `concurrency: ${concurrency}\nconversation: { maxChildren: 10000 }`,
        );
      },
      cline: (...args) => runNode([CLINE, ...args], home.workspace, env),
    });
  } finally {
    await model.close();
    home.remove();
  }
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Measures each contender in turn, `rounds` times over. The result gives the median of any figure of theirs. */
export async function interleave<Name extends string, Sample>(
  rounds: number,
  contenders: Record<Name, () => Promise<Sample>>,
): Promise<(name: Name, figure: (sample: Sample) => number | number[] | undefined) => number> {
  const samples: { name: Name; sample: Sample }[] = [];
  for (let round = 0; round < rounds; round++)
    for (const name of Object.keys(contenders) as Name[]) samples.push({ name, sample: await contenders[name]() });
  return (name, figure) => median(samples.flatMap((it) => (it.name === name ? (figure(it.sample) ?? []) : [])));
}

/** Of the largest process in that home, which is Cline. Linux only. */
export function residentMegabytes(home: string): number {
  const sizes = readdirSync("/proc").map((pid) => {
    try {
      if (!readFileSync(`/proc/${pid}/environ`, "utf8").includes(`HOME=${home}\0`)) return 0;
      return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    } catch {
      return 0;
    }
  });
  return Math.max(...sizes);
}

export interface Comparison {
  work: string;
  measured: number;
  against: string;
  baseline: number;
  unit: string;
  /** The highest ratio that meets the target. Absent: shown for context. */
  target?: number;
}

export function inMs(work: string, measured: number, against: string, baseline: number, target?: number): Comparison {
  return { work, measured, against, baseline, unit: "ms", target };
}
