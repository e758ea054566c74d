import { EDIT_TOOLS, namedTools } from "../../catalog/access.ts";
import type { LaunchContext } from "../../crew/admission/plan-launch.ts";
import type { Step } from "../../ledger/plan.ts";
import { attempt } from "../../system/attempt.ts";
import { UsageError } from "../../system/errors.ts";
import { triesOf } from "./attempts.ts";
import type { Workflow } from "./catalog.ts";
import { kindOf } from "./kinds.ts";
import { MAX_ATTEMPTS } from "./schema.ts";

/**
 * The workflow with what its `attempts` imply: worktrees, and checks to rank by. `count` is that of `--attempts`. It
 * goes to the steps that have the key, or else to those that edit files.
 */
export function withAttempts(
  workflow: Workflow,
  count: number | undefined,
  { project, settings }: LaunchContext,
): Workflow {
  if (count !== undefined && !(Number.isInteger(count) && count >= 1 && count <= MAX_ATTEMPTS))
    throw new UsageError(`The number of attempts must be a whole one from 1 to ${MAX_ATTEMPTS}.`);
  // An unknown preset is named later, with its line.
  const presetOf = ({ preset }: Step) =>
    attempt(() => project.catalog.presets.find(preset ?? settings.defaults.preset).entry);
  const edits = (step: Step) => {
    const access = kindOf(step) === "agent" && !step.loop && presetOf(step)?.access;
    return access && (namedTools(access)?.some((tool) => EDIT_TOOLS.includes(tool)) ?? true);
  };
  const all = Object.values(workflow.steps);
  const own = all.filter(({ attempts }) => attempts !== undefined);
  const given = count === undefined ? [] : own.length > 0 ? own : all.filter(edits);
  if (count !== undefined && count > 1 && given.length === 0)
    throw new UsageError(
      `Attempts need a step that edits files or has the key attempts, and ${workflow.name} (${workflow.path}) has none.`,
    );

  const settled = (written: Step): Step => {
    const step = given.includes(written) ? { ...written, attempts: count } : written;
    if (triesOf(step) === 1) return step;
    const verify = step.verify ?? presetOf(step)?.verify ?? (!step.check && edits(step));
    return { ...step, isolation: "worktree", verify: Boolean(verify), notifyParent: undefined };
  };
  const steps = Object.entries(workflow.steps).map(([name, step]) => [name, settled(step)]);
  return { ...workflow, steps: Object.fromEntries(steps) };
}
