import type { Step } from "../../ledger/plan.ts";
import { counted } from "../../text/figures.ts";
import { StepError } from "./schema.ts";

export const triesOf = ({ attempts = 1 }: Step) => attempts;

/** The step as its try of this number does it. The tries take the models in turn. */
export function stepOfTry(step: Step, number: number): Step {
  const model = step.attemptModels?.[(number - 1) % step.attemptModels.length];
  return { ...step, ...(typeof model === "string" ? { modelId: model } : model) };
}

/** Throws where a step's other keys cannot hold together with its `attempts`. */
export function checkAttempts(name: string, step: Step): void {
  const models = step.attemptModels?.length ?? 0;
  if (models > 0 && (step.attempts ?? 0) < models)
    throw new StepError(
      name,
      ["attemptModels"],
      `it names ${counted(models, "model")}, so attempts must be ${models} or more.`,
    );
  if (triesOf(step) === 1) return;
  if (step.isolation === "none")
    throw new StepError(name, ["isolation"], "each of its attempts needs a worktree, so leave isolation out.");
  if (step.loop)
    throw new StepError(name, ["attempts"], `a review cannot have attempts. Give them to "${step.loop.to}".`);
  if (step.notifyParent)
    throw new StepError(name, ["notifyParent"], "with attempts, it would send the parent the tries that lose too.");
}
