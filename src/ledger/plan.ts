import type { FallbackModel } from "../settings/schema.ts";
import type { ParentModel } from "./run.ts";
import type { StartInput } from "./spec.ts";

/** A step of a workflow file, with its defaults filled in and its placeholders not. Only a subagent's has a task. */
export interface Step extends Omit<StartInput, "outputSchema" | "check" | "mergedByWorkflow" | "isItem"> {
  outputSchema?: StartInput["outputSchema"] | "findings";
  /** The command of a step that has no model. */
  run?: string;
  /** The question of a gate. */
  approve?: string;
  /** In CEL. */
  if?: string;
  continueOnError?: boolean;
  needs: string[];
  foreach?: string | unknown[];
  concurrency?: number;
  /** How many items go first. With `above`, only where the step has more items than that. */
  pilot?: number | { items: number; above?: number };
  attempts?: number;
  attemptModels?: FallbackModel[];
  check?: { run: string; retries: number; timeoutSeconds: number };
  loop?: { to: string; rounds: number; severity: "critical" | "major" | "minor" };
  merge: boolean;
}

export type Steps = Record<string, Step>;

/** What a workflow with `diff: true` is about, as it stood when the run began. */
export interface ReviewedChange {
  /** Of the repository. */
  root: string;
  /** What the diff covers, for the user. */
  description: string;
  firstFile?: string;
  /** The diff, as every step is given it. */
  brief: string;
}

/** A workflow as one run follows it. */
export interface Plan {
  name: string;
  path: string;
  input: string;
  inputs?: Record<string, string>;
  steps: Steps;
  /** Whether `steps` has a gate after the plan that the file has not. */
  approvePlan?: boolean;
  /** What `--attempts` has put in place of the file's own. */
  attempts?: number;
  change?: ReviewedChange;
  /** What the steps inherit. */
  model?: ParentModel;
  /** By reviewer: the round at which its loop last gave up. A resume gets its rounds afresh from there. */
  gaveUpAt: Record<string, number>;
  /** Whether its result is a report, with the files changed, what was assumed and the cost. */
  report?: boolean;
  /** What was added to the task after the run had ended, each with the round that it begins. */
  followUps?: { text: string; round: number }[];
}
