import { type Comparison, median, onStage, residentMegabytes } from "./stage.ts";
import { type Engine, TEAM, type Wave, wavesScript } from "./waves.ts";

const [WARM_UP, FEW, MANY] = [100, 100, 1000];

/**
 * Sends children through the default queue of 16, and watches the time per child and Cline's memory. Linux only.
 * Cline copies an agent's whole conversation at each of its calls, so its thousandth launch costs more than its first.
 * Spreading the launches over lead subagents shows the queue without that.
 */
export async function queue(): Promise<Comparison[]> {
  return [...(await measure(`leads of ${TEAM} each`, "leads")), ...(await measure("the main agent", "crew"))];
}

async function measure(launcher: string, engine: Engine): Promise<Comparison[]> {
  const sizes = [WARM_UP, FEW, MANY];
  const waves = sizes.map((size) => ({ size, wallMs: Number.NaN, memory: [] as number[] }));
  const current = () => waves.find(({ wallMs }) => Number.isNaN(wallMs));
  const onWaveEnd = ({ wallMs }: Wave) => Object.assign(current() ?? {}, { wallMs });
  const script = wavesScript({
    engine,
    sizes: sizes.map((size) => (engine === "leads" ? size / TEAM : size)),
    turnMs: 200,
    onWaveEnd,
  });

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
