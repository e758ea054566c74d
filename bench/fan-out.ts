import { type Comparison, median, onStage } from "./stage.ts";
import { type Engine, wavesScript } from "./waves.ts";

const SIZES = [16, 64];
const WARM_UP = 24;

type Contender = Engine | "stub";

/** Two entries of our shape that do nothing: what Cline itself spends on passing the launches to a plugin. */
const STUB = {
  tool: `export default { name: "tool", manifest: { capabilities: ["tools"] }, setup(api) {
    api.registerTool({ name: "start_subagent", description: "d", inputSchema: { type: "object" },
      executionMode: "parallel", execute: ({ task }) => task.replace("job", "answer") });
  } };`,
  hooks: `export default { name: "hooks", manifest: { capabilities: ["hooks"] }, hooks: { beforeTool() {}, onEvent() {} } };`,
};

/** From the parent's reply that starts the children to its first request that holds every result. */
export async function fanOut(rounds: number): Promise<Comparison[]> {
  const samples: { engine: Contender; size: number; wallMs: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    for (const engine of ["crew", "spawn_agent", "stub"] as const) {
      const onWaveEnd = (size: number, wallMs: number) => samples.push({ engine, size, wallMs });
      await onStage(
        wavesScript({
          engine: engine === "stub" ? "crew" : engine,
          sizes: [WARM_UP, ...SIZES],
          turnMs: 200,
          onWaveEnd,
        }),
        async (stage) => {
          for (const turn of [0, 1]) stage.write(`file${turn}.txt`, "text\n");
          // `spawn_agent` runs without our plugin, whose hooks would slow it.
          if (engine === "crew") await stage.install(Math.max(...SIZES));
          if (engine === "stub")
            for (const [name, source] of Object.entries(STUB)) stage.write(`.cline/plugins/${name}.js`, source);
          await stage.cline("--act", "Run the waves.");
        },
      );
    }
  }
  const wall = (engine: Contender, size: number) =>
    median(samples.filter((s) => s.engine === engine && s.size === size).map((s) => s.wallMs));
  return SIZES.flatMap((size) => {
    const base = { against: "spawn_agent", baseline: wall("spawn_agent", size), unit: "ms" };
    return [
      { ...base, work: `${size} warm children, three 200 ms turns each`, measured: wall("crew", size), target: 1.5 },
      { ...base, work: `${size} calls to a plugin that does nothing`, measured: wall("stub", size) },
    ];
  });
}
