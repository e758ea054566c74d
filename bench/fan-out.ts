import { stripToSessions } from "./floor.ts";
import { type Comparison, interleave } from "./stage.ts";
import { playWaves, type Wave } from "./waves.ts";

const SIZES = [16, 64];
const WARM_UP = 24;
const sizes = [WARM_UP, ...SIZES];

const wallOf = (size: number) => (waves: Wave[]) => waves.find((wave) => wave.size === size)?.wallMs;
const children = (size: number) => `${size} warm children, three 200 ms turns each`;

export async function fanOut(rounds: number): Promise<Comparison[]> {
  const of = await interleave(rounds, {
    crew: () => playWaves({ engine: "crew", sizes }),
    builtIn: () => playWaves({ engine: "spawn_agent", sizes }),
    floor: () => playWaves({ engine: "crew", sizes, onStart: stripToSessions }),
  });
  return SIZES.flatMap((size) => {
    const base = { against: "spawn_agent", baseline: of("builtIn", wallOf(size)), unit: "ms" };
    return [
      { ...base, work: children(size), measured: of("crew", wallOf(size)), target: 1.25 },
      { ...base, work: `${size} bare Cline sessions in a plugin`, measured: of("floor", wallOf(size)) },
    ];
  });
}

/** Cline runs two teammates at a time, so a round takes most of a minute. */
export async function teams(rounds: number): Promise<Comparison[]> {
  const of = await interleave(Math.min(rounds, 3), {
    crew: () => playWaves({ engine: "crew", sizes }),
    teams: () => playWaves({ engine: "teams", sizes: [2, ...SIZES] }),
  });
  return SIZES.map((size) => ({
    work: children(size),
    measured: of("crew", wallOf(size)),
    against: "a background team",
    baseline: of("teams", wallOf(size)),
    unit: "ms",
    target: 0.33,
  }));
}
