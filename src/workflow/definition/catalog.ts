import { dirname, join } from "node:path";
import { type DefinitionFolder, DefinitionStore } from "../../catalog/definition-store.ts";
import { nameKey, type Origin } from "../../catalog/definitions.ts";
import { LineError, parseYamlWithLines } from "../../formats/yaml.ts";
import type { Step, Steps } from "../../ledger/plan.ts";
import { WORKFLOW_ENDING } from "../../settings/trust.ts";
import { messageOf } from "../../system/errors.ts";
import { didYouMean } from "../../text/suggest.ts";
import { checkAttempts } from "./attempts.ts";
import { slotsIn } from "./check-slots.ts";
import { Graph, placeholdersOf } from "./graph.ts";
import { isReview, kindOf, stepOf } from "./kinds.ts";
import { checkPilot } from "./pilot.ts";
import { MAX_STEPS, StepError, type WorkflowFile, workflowFile } from "./schema.ts";
import { nameOf, valueAt } from "./template.ts";

const STEP_NAME = /^(?!__proto__$)[\p{L}\p{N}_-]{1,60}$/u;

export interface Workflow extends Origin, Omit<WorkflowFile, "name" | "steps"> {
  steps: Steps;
  lineOf(path: readonly PropertyKey[]): number;
}

/** The workflow files of a list of folders, later overriding earlier. */
export class WorkflowCatalog {
  readonly store: DefinitionStore<Workflow>;
  readonly #isTrusted: (root: string) => boolean;

  /** `roots` hold `workflows/`. `isTrusted` is asked of a project's. */
  constructor(roots: readonly DefinitionFolder[], isTrusted: (root: string) => boolean) {
    const folders = roots.map(({ path, source }) => ({ path: join(path, "workflows"), source }));
    this.store = new DefinitionStore({ noun: "workflow", ending: WORKFLOW_ENDING, parse: parseWorkflow }, folders);
    this.#isTrusted = isTrusted;
  }

  /** A broken file is never passed over for another of its name, which would spend money on the wrong steps. */
  find(name: string): Workflow {
    const wanted = name.replace(WORKFLOW_ENDING, "");
    const [problem] = this.store.list([nameKey(wanted)]).problems;
    if (problem) throw new Error(problem.message);
    return this.store.find(wanted).entry;
  }

  isTrusted({ source, path }: Origin): boolean {
    return source !== "project" || this.#isTrusted(dirname(dirname(path)));
  }
}

export function parseWorkflow(content: string, origin: Origin): Workflow {
  const { value, lineOf } = parseYamlWithLines(content, workflowFile);
  const count = Object.keys(value.steps).length;
  if (count === 0 || count > MAX_STEPS)
    throw new LineError(lineOf(["steps"]), `a workflow has 1 to ${MAX_STEPS} steps, and this has ${count}`);
  const inputs = Object.keys(value.inputs ?? {});
  const misnamed = inputs.find((name) => !STEP_NAME.test(name));
  if (misnamed !== undefined)
    throw new LineError(lineOf(["inputs", misnamed]), "an input's name has only letters, digits, - and _.");
  try {
    const steps = Object.fromEntries(Object.entries(value.steps).map(([name, step]) => [name, stepOf(name, step)]));
    new Graph(steps);
    for (const [name, step] of Object.entries(steps)) checkStep(name, step, steps, inputs);
    return { ...origin, ...value, steps, name: value.name ?? origin.name, lineOf };
  } catch (error) {
    throw error instanceof StepError ? new LineError(lineOf(error.path), error.message) : error;
  }
}

function checkStep(name: string, step: Step, steps: Steps, inputs: string[]): void {
  if (!STEP_NAME.test(name)) throw new StepError(name, [], "a name has only letters, digits, - and _.");
  if (step.loop && (step.outputSchema ?? "findings") !== "findings")
    throw new StepError(name, ["outputSchema"], "a step with a loop replies with findings, so leave outputSchema out.");
  if (step.loop && kindOf(steps[step.loop.to] as Step) !== "agent")
    throw new StepError(name, ["loop"], `work can go back only to a subagent, and "${step.loop.to}" has none.`);
  checkAttempts(name, step);
  checkPilot(name, step);
  checkItemSource(name, step, steps, inputs);
  for (const placeholder of placeholdersOf(step, steps)) {
    const { path, key } = placeholder;
    const fault = path[0] === "inputs" ? faultInInput(path, inputs) : faultIn(path, key, step, steps);
    if (fault) throw new StepError(name, [key], `${key === "if" ? path.join(".") : nameOf(placeholder)} ${fault}`);
  }
  const blame = (key: string, attempt: () => unknown) => {
    try {
      attempt();
    } catch (error) {
      throw new StepError(name, [key], messageOf(error));
    }
  };
  blame("run", () => slotsIn(step.run ?? ""));
  blame("check", () => slotsIn(step.check?.run ?? ""));
  for (const placeholder of placeholdersOf(step, steps).filter(({ path }) => path[0] === "item"))
    for (const item of Array.isArray(step.foreach) ? step.foreach : [])
      blame(placeholder.key, () => valueAt(placeholder, { input: "", item, steps: {} }));
}

/** These would pass for globs, and fail only when the step's turn had come. */
function checkItemSource(name: string, { foreach }: Step, steps: Steps, inputs: string[]): void {
  const [, step = "", input = ""] = /^(?:steps\.([^.]+)\.text|inputs\.([^.]+))$/.exec(String(foreach)) ?? [];
  const advice =
    (Object.hasOwn(steps, step) && `Have "${step}" give a JSON list, and write steps.${step}.data.`) ||
    (inputs.includes(input) && `If it holds a glob, write "{{inputs.${input}}}".`);
  if (typeof foreach === "string" && advice)
    throw new StepError(name, ["foreach"], `${foreach} is text, and foreach needs a list. ${advice}`);
}

function faultIn([root = "", name = "", part, ...rest]: string[], key: string, step: Step, steps: Steps) {
  if (root === "input") return name ? "is text, and has no parts." : undefined;
  if (root === "item")
    return step.foreach === undefined || key === "foreach" ? "needs a foreach to come from." : undefined;
  if (root !== "steps")
    return `is unknown.${didYouMean(root, ["input", "inputs", "item", "steps"])} For the braces themselves, write \\{{.`;
  if (part === "data") return hasData(steps[name]) ? undefined : `has no value: "${name}" has no outputSchema.`;
  const parts = ["text", "status", ...(steps[name]?.run === undefined ? [] : ["exitCode"])];
  if (parts.includes(part ?? "") && rest.length === 0) return undefined;
  return `must end in ${parts.map((it) => `.${it}`).join(" or ")}, or go on with .data.`;
}

function faultInInput([, name, ...rest]: string[], inputs: string[]) {
  if (name === undefined) return "needs the name of an input after it.";
  if (!inputs.includes(name))
    return `is not declared under inputs.${didYouMean(name, inputs) || ` Add "${name}: { required: true }" there.`}`;
  return rest.length > 0 ? "is text, and has no parts." : undefined;
}

function hasData(step?: Step): boolean {
  return step !== undefined && (isReview(step) || (step.outputSchema ?? step.run) !== undefined);
}
