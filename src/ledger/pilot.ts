import type { Usage } from "./run.ts";

/** What a step's remaining items will take, going by its pilot. */
export interface Forecast extends Usage {
  items: number;
  seconds: number;
  /** The cost if all were like the pilot's cheapest item, and like its dearest. */
  costRange: [number, number];
}

/** The mark of a job that runs in its step's pilot. */
export interface PilotMark {
  /** What its subagent had spent in earlier rounds. */
  spentBefore?: Usage;
  /** Present once the pilot is over. */
  forecast?: Forecast;
}
