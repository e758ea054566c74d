import { call, type Script } from "../src/testing/index.ts";
import { type Comparison, interleave, onStage } from "./stage.ts";
import { type Play, playWaves, type Wave } from "./waves.ts";

const [WARM_UP, TIMED] = [3, 9];
const ALLOWANCE_MS = 50;
/** About what a hosted model takes to write a launch. */
const PARENT_TURN_MS = 3_000;

/** One warm child at a time: how long it takes to set out, and its result to come back. */
export async function latency(rounds: number): Promise<Comparison[]> {
  const play = { sizes: Array<number>(WARM_UP + TIMED).fill(1), turnMs: 80 };
  const of = await interleave(rounds, {
    crew: () => playWaves({ ...play, engine: "crew" }),
    builtIn: () => playWaves({ ...play, engine: "spawn_agent" }),
  });
  const legs = { outMs: "A warm child's first request", backMs: "Its last reply reaching a waiting parent" };
  return (["outMs", "backMs"] as const).flatMap((leg) => {
    const times = (waves: Wave[]) => waves.slice(WARM_UP).map((wave) => wave[leg]);
    const [measured, baseline] = [of("crew", times), of("builtIn", times)];
    const excess = { measured: measured - baseline, against: "the allowance", baseline: ALLOWANCE_MS, target: 1 };
    return [
      { work: legs[leg], measured, against: "spawn_agent", baseline, unit: "ms" },
      { work: "The difference", ...excess, unit: "ms" },
    ];
  });
}

/** From the parent's reply that starts a session's first child to that child's first request. */
export async function firstChild(rounds: number): Promise<Comparison[]> {
  const first = (prompt: string) => async () => {
    const play: Play = { engine: "crew", sizes: [1], turnMs: 0, firstReplyMs: PARENT_TURN_MS, prompt };
    return (await playWaves(play))[0]?.outMs;
  };
  const of = await interleave(rounds, {
    unforeseen: first("Run the waves."),
    foreseen: first("Have a subagent run the waves."),
    lazyImport,
  });
  const base = { against: "a lazy import of @cline/core", baseline: of("lazyImport", Number), unit: "ms", target: 1.2 };
  return [
    { ...base, work: "The first child", measured: of("unforeseen", Number) },
    { ...base, work: "The same where the prompt asks for a subagent", measured: of("foreseen", Number) },
  ];
}

const IMPORTER = `export default { name: "importer", manifest: { capabilities: ["tools"] }, setup(api) {
  api.registerTool({ name: "load", description: "d", inputSchema: { type: "object" }, async execute() {
    const start = performance.now();
    await import("@cline/core");
    return performance.now() - start;
  } });
} };`;

async function lazyImport(): Promise<number | undefined> {
  let ms = Number.NaN;
  const script: Script = ({ results: [result] }) => {
    if (!result) return { ...call("load"), delayMs: PARENT_TURN_MS };
    ms = Number(result.text);
    return "Done.";
  };
  await onStage(script, (stage) => {
    stage.write(".cline/plugins/importer.ts", IMPORTER);
    return stage.cline("--act", "Load it.");
  });
  if (Number.isNaN(ms)) throw new Error("The plugin did not import the SDK.");
  return ms;
}
