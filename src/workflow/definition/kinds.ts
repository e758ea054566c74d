import type { Step } from "../../ledger/plan.ts";
import { StepError, type WrittenStep } from "./schema.ts";

/** Who does a step: a subagent, a command, or the user. */
export type StepKind = "agent" | "run" | "approve";

const REVIEW_ROUNDS = 2;
/** The user answers every round of a gate, so it needs no tighter bound. */
const GATE_ROUNDS = 20;

const SHARED_KEYS = ["needs", "if", "continueOnError"];
/** A subagent's step takes every key. */
const KEYS = {
  run: ["run", ...SHARED_KEYS, "foreach", "concurrency", "pilot", "workingDirectory", "timeoutSeconds"],
  approve: ["approve", ...SHARED_KEYS, "loop"],
};

export function kindOf(step: Pick<Step, "run" | "approve">): StepKind {
  if (step.run !== undefined) return "run";
  return step.approve === undefined ? "agent" : "approve";
}

/** Whether a subagent judges an earlier step's work. */
export function isReview(step: Step): boolean {
  return step.loop !== undefined && kindOf(step) === "agent";
}

/** A step as it is stored. Throws where it has a key that its kind would ignore. */
export function stepOf(name: string, written: WrittenStep): Step {
  const kind = kindOf(written);
  const { loop, task = "", merge = true, ...rest } = written;
  const keys = kind === "agent" ? undefined : KEYS[kind];
  const stray = keys && Object.keys(written).find((key) => !keys.includes(key));
  if (stray)
    throw new StepError(name, [stray], `a step with ${kind} cannot have ${stray}. Its keys are: ${keys.join(", ")}.`);
  const rounds = loop?.rounds ?? (kind === "approve" ? GATE_ROUNDS : REVIEW_ROUNDS);
  return { ...rest, task, merge, ...(loop && { loop: { ...loop, rounds } }) };
}
