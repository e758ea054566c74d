import { readdirSync, readFileSync } from "node:fs";
import { call, type Script } from "../src/testing/index.ts";
import { type Comparison, median, onStage } from "./stage.ts";
import { wavesScript } from "./waves.ts";

const [WARM_UP, FEW, MANY] = [100, 100, 1000];

/**
 * Sends children through the default queue of 16, and watches the time per child and Cline's memory. Linux only.
 * Cline copies its whole conversation for each call and hook of a plugin, so a main agent's thousandth launch costs more
 * than its first. Launching from a lead subagent shows the queue without that.
 */
export async function queue(): Promise<Comparison[]> {
  return [...(await measure("a lead subagent", true)), ...(await measure("the main agent", false))];
}

async function measure(launcher: string, throughLead: boolean): Promise<Comparison[]> {
  const sizes = [WARM_UP, FEW, MANY];
  const waves = sizes.map((size) => ({ size, wallMs: Number.NaN, memory: [] as number[] }));
  const current = () => waves.find(({ wallMs }) => Number.isNaN(wallMs));
  const onWaveEnd = (_: number, wallMs: number) => Object.assign(current() ?? {}, { wallMs });
  const play = wavesScript({ engine: "crew", sizes, turnMs: 200, perReply: 100, onWaveEnd });
  const script: Script = (request) => {
    if (!throughLead || request.system.includes("You are a subagent")) return play(request);
    return [call("start_subagent", { preset: "lead", task: "Go." }), call("wait_subagents")][request.turn] ?? "Done.";
  };

  await onStage(script, async (stage) => {
    for (const turn of [0, 1]) stage.write(`file${turn}.txt`, "text\n");
    stage.write(".cline/agents/lead.md", "---\nsubagents: true\n---\nYou lead the waves.");
    await stage.install();
    const sampler = setInterval(() => current()?.memory.push(residentMegabytes(stage.home)), 250);
    await stage.cline("--act", "Run the waves.").finally(() => clearInterval(sampler));
  });

  const [, few, many] = waves;
  if (!few || !many || current()) throw new Error("The waves did not all end.");
  const fifth = (index: number) =>
    median(many.memory.slice((many.memory.length * index) / 5, (many.memory.length * (index + 1)) / 5));
  const target = 1.2;
  return [
    {
      work: `Time per child, ${MANY} from ${launcher}`,
      measured: many.wallMs / MANY,
      against: `${FEW}`,
      baseline: few.wallMs / FEW,
      unit: "ms",
      target,
    },
    {
      work: "Memory in the last fifth of those",
      measured: fifth(4),
      against: "the first fifth",
      baseline: fifth(0),
      unit: "MB",
      target,
    },
  ];
}

/** Of the largest process in that home, which is Cline. */
function residentMegabytes(home: string): number {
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
