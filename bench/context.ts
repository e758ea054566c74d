import { fold } from "../src/context/fold.ts";
import { foldPolicyFor } from "../src/context/limits.ts";
import type { Message } from "../src/context/messages.ts";
import { madeUpConversation } from "./conversation.ts";
import { type Comparison, median } from "./stage.ts";

const WARM_UP = 20;

/** The time of one `build`, on a fresh copy of the history as Cline hands it over. */
export async function context(rounds: number): Promise<Comparison[]> {
  const limits = foldPolicyFor({});
  const timeOf = (history: Message[]) => {
    const copy = structuredClone(history);
    const start = performance.now();
    const folded = fold(copy, limits);
    const time = performance.now() - start;
    if (folded.length >= copy.length) throw new Error("Nothing was folded.");
    return time;
  };
  return [500_000, 5_000_000].map((tokens) => {
    const history = madeUpConversation(tokens);
    const times = Array.from({ length: WARM_UP + rounds * 4 }, () => timeOf(history));
    return {
      work: `Folding ${tokens.toLocaleString("en")} tokens (the first call took ${times[0]?.toFixed(0)} ms)`,
      measured: median(times.slice(WARM_UP)),
      against: "the budget",
      baseline: tokens / 50_000,
      unit: "ms",
      target: 1,
    };
  });
}
