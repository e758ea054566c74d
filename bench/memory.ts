import { type Comparison, interleave, residentMegabytes } from "./stage.ts";
import { type Engine, playWaves } from "./waves.ts";

const SIZES = [16, 64];

/** How far Cline's resident size grows beyond that with one child, for each further child. */
export async function memory(rounds: number): Promise<Comparison[]> {
  const of = await interleave(rounds, { crew: () => weigh("crew"), builtIn: () => weigh("spawn_agent") });
  const row = (work: string, figure: (sizes: Map<number, number>) => number | undefined, target?: number) => ({
    work,
    measured: of("crew", figure),
    against: "spawn_agent",
    baseline: of("builtIn", figure),
    unit: "MB",
    target,
  });
  const perChild = (size: number) => (at: Map<number, number>) =>
    (Number(at.get(size)) - Number(at.get(1))) / (size - 1);
  return [
    ...SIZES.map((size) => row(`Memory per child, of ${size}`, perChild(size), 1.25)),
    row("All of Cline, with one child", (at) => at.get(1)),
  ];
}

/** Holds back each wave's last replies until all its children wait for them, so that all are alive when weighed. */
async function weigh(engine: Engine): Promise<Map<number, number>> {
  const megabytes = new Map<number, number>();
  const held: (() => void)[] = [];
  let home = "";
  await playWaves({
    engine,
    sizes: [1, ...SIZES],
    onStart: (stage) => {
      home = stage.home;
    },
    onLastTurn: (size) =>
      new Promise((resolve) => {
        if (held.push(resolve) < size) return;
        megabytes.set(size, residentMegabytes(home));
        for (const release of held.splice(0)) release();
      }),
  });
  return megabytes;
}
