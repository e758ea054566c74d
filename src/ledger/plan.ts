import type { ParentModel } from "./run.ts";
import type { StartInput } from "./spec.ts";

/** A step of a workflow file, with its defaults filled in and its placeholders not. */
export interface Step extends Omit<StartInput, "outputSchema" | "check" | "mergedByWorkflow" | "isItem"> {
  outputSchema?: StartInput["outputSchema"] | "findings";
  needs: string[];
  foreach?: string | unknown[];
  concurrency?: number;
  check?: { run: string; retries: number; timeoutSeconds: number };
  loop?: { to: string; rounds: number; severity: "critical" | "major" | "minor" };
  merge: boolean;
}

export type Steps = Record<string, Step>;

/** A workflow as one run follows it. */
export interface Plan {
  name: string;
  path: string;
  input: string;
  steps: Steps;
  /** What the steps inherit. */
  model?: ParentModel;
  /** By reviewer: the round at which its loop last gave up. A resume gets its rounds afresh from there. */
  gaveUpAt: Record<string, number>;
  /** Whether its result is a report, with the files changed, what was assumed and the cost. */
  report?: boolean;
  /** What was added to the task after the run had ended, each with the round that it begins. */
  followUps?: { text: string; round: number }[];
}
