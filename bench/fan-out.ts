import { type Comparison, median, onStage } from "./stage.ts";
import { type Engine, wavesScript } from "./waves.ts";

const SIZES = [16, 64];
const WARM_UP = 24;

/** From the parent's reply that starts the children to its first request that holds every result. */
export async function fanOut(rounds: number): Promise<Comparison[]> {
  const samples: { engine: Engine; size: number; wallMs: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const engine of ["crew", "spawn_agent"] as const) {
      const onWaveEnd = (size: number, wallMs: number) => samples.push({ engine, size, wallMs });
      await onStage(wavesScript({ engine, sizes: [WARM_UP, ...SIZES], turnMs: 200, onWaveEnd }), async (stage) => {
        for (const turn of [0, 1]) stage.write(`file${turn}.txt`, "text\n");
        // `spawn_agent` runs without our plugin, whose hooks would slow it.
        if (engine === "crew") await stage.install(Math.max(...SIZES));
        await stage.cline("--act", "Run the waves.");
      });
    }
  }
  const wall = (engine: Engine, size: number) =>
    median(samples.filter((s) => s.engine === engine && s.size === size).map((s) => s.wallMs));
  return SIZES.map((size) => ({
    work: `${size} warm children, three 200 ms turns each`,
    measured: wall("crew", size),
    against: "spawn_agent",
    baseline: wall("spawn_agent", size),
    unit: "ms",
    target: 1.5,
  }));
}
