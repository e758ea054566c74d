import { join } from "node:path";
import { call } from "../src/testing/index.ts";
import { type Comparison, median, onStage, type Stage } from "./stage.ts";

const exit = () => call("submit_and_exit", { summary: "Nothing to do here.", verified: true });

/** The wall time of a whole one-shot that starts no subagent. */
export function startUp(rounds: number): Promise<Comparison[]> {
  return onStage(exit, (ours) =>
    onStage(exit, async (empty) => {
      await ours.install();
      // The same two kinds of entry as ours.
      for (const file of ["first.ts", "second.js"]) {
        const source = `export default { name: "${file}", manifest: { capabilities: ["tools"] }, setup() {} };`;
        empty.write(join(empty.home, ".cline/plugins", file), source);
      }
      const samples = new Map<Stage, number[]>([ours, empty].map((stage) => [stage, []]));
      for (let round = 0; round <= rounds * 2; round++) {
        for (const [stage, times] of samples) {
          const start = performance.now();
          await stage.cline("Do nothing.");
          if (round > 0) times.push(performance.now() - start);
        }
      }
      const [measured = 0, baseline = 0] = [...samples.values()].map(median);
      return [
        {
          work: "A session without subagents",
          measured,
          against: "two empty plugins",
          baseline,
          unit: "ms",
          target: 1.1,
        },
      ];
    }),
  );
}
