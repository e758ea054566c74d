import type { Step, Steps } from "../../ledger/plan.ts";
import { didYouMean } from "../../text/suggest.ts";
import { namedIn } from "./condition.ts";
import { kindOf } from "./kinds.ts";
import { StepError } from "./schema.ts";
import { type Placeholder, placeholdersIn } from "./template.ts";

const TEMPLATE_KEYS = ["task", "instructions", "label", "workingDirectory", "run", "approve"] as const;
const DATA_SOURCE = /^(?:\{\{\s*)?(?:steps\.)?([^\s./*{}]+)\.data((?:\.[^\s./*{}]+)*)(?:\s*\}\})?$/;

/** The earlier result that a step's `foreach` goes through, where it is not a list or a glob. */
export function dataSourceOf({ foreach }: Step, steps: Steps): Placeholder | undefined {
  const [whole, name = "", rest = ""] = (typeof foreach === "string" && DATA_SOURCE.exec(foreach)) || [];
  // "sample.data" can be a file.
  if (!whole || !(Object.hasOwn(steps, name) || /^(\{\{|steps\.)/.test(whole))) return undefined;
  return { path: ["steps", name, "data", ...rest.split(".").slice(1)] };
}

/** Every placeholder of a step, with the key that holds it. */
export function placeholdersOf(step: Step, steps: Steps): (Placeholder & { key: string })[] {
  const source = dataSourceOf(step, steps);
  const glob = !source && typeof step.foreach === "string" ? step.foreach : "";
  const under = (key: string, found: Placeholder[]) => found.map((placeholder) => ({ ...placeholder, key }));
  return [
    ...TEMPLATE_KEYS.flatMap((key) => under(key, placeholdersIn(step[key] ?? ""))),
    ...under("check", placeholdersIn(step.check?.run ?? "")),
    ...under("if", namedIn(step.if)),
    ...under("foreach", source ? [source] : placeholdersIn(glob)),
  ];
}

/** The steps whose results a step is given: those that it needs or tests, and what a gate among them has shown. */
export function resultsFor(step: Step, steps: Steps): string[] {
  const tested = namedIn(step.if).flatMap(({ path: [root, name] }) => (root === "steps" && name) || []);
  const names = new Set([...step.needs, ...tested]);
  for (const name of names)
    if (steps[name] && kindOf(steps[name]) === "approve") for (const need of steps[name].needs) names.add(need);
  return [...names];
}

/** Which steps wait for which. Making one throws where they could never all run. */
export class Graph {
  /** The steps, each after those that it waits for. */
  readonly order: string[];
  readonly #waitsFor = new Map<string, string[]>();
  /** For each step within a loop, the step that closes the loop. */
  readonly #reviewers = new Map<string, string>();

  constructor(steps: Steps) {
    const names = Object.keys(steps);
    const known = (name: string, wanted: string, ...keys: PropertyKey[]) => {
      if (Object.hasOwn(steps, wanted)) return wanted;
      const others = names.filter((other) => other !== name);
      throw new StepError(name, keys, `there is no step "${wanted}".${didYouMean(wanted, others)}`);
    };
    for (const [name, step] of Object.entries(steps)) {
      const quoted = placeholdersOf(step, steps).filter(({ path }) => path[0] === "steps");
      const all = [
        ...step.needs.map((need, index) => known(name, need, "needs", index)),
        ...quoted.map(({ path, key }) => known(name, path[1] ?? "", key)),
      ];
      this.#waitsFor.set(name, [...new Set(all)]);
    }
    this.order = inOrder(names, (name) => this.waitsFor(name), "needs");

    for (const [name, { loop }] of Object.entries(steps)) if (loop) this.#addLoop(name, known(name, loop.to, "loop"));
    // A step outside a loop waits for all its rounds, so two loops can wait for each other.
    const whole = (name: string) => this.reviewerOf(name) ?? name;
    const members = Map.groupBy(names, whole);
    const outerNeeds = (name: string) =>
      (members.get(name) ?? []).flatMap((member) => this.waitsFor(member).map(whole)).filter((need) => need !== name);
    inOrder([...members.keys()], outerNeeds, "loop");
  }

  /** The steps that it needs or quotes. */
  waitsFor(name: string): string[] {
    return this.#waitsFor.get(name) ?? [];
  }

  reviewerOf(name: string): string | undefined {
    return this.#reviewers.get(name);
  }

  #addLoop(reviewer: string, builder: string): void {
    const before = new Set([reviewer]);
    for (const name of before) for (const need of this.waitsFor(name)) before.add(need);
    if (builder === reviewer || !before.has(builder))
      throw new StepError(reviewer, ["loop"], `it can loop only to a step that it needs, and "${builder}" is not one.`);
    const body = new Set([builder]);
    for (const name of this.order)
      if (before.has(name) && this.waitsFor(name).some((need) => body.has(need))) body.add(name);
    for (const name of body) {
      const other = this.reviewerOf(name);
      if (other) throw new StepError(reviewer, ["loop"], `"${name}" is already in the loop of "${other}".`);
      this.#reviewers.set(name, reviewer);
    }
  }
}

function inOrder(names: readonly string[], needsOf: (name: string) => string[], key: string): string[] {
  const done = new Set<string>();
  function visit(name: string, trail: readonly string[]): void {
    if (trail.includes(name)) {
      const cycle = [...trail.slice(trail.indexOf(name)), name].join(" -> ");
      throw new StepError(name, [key], `these steps wait for each other in a cycle: ${cycle}`);
    }
    if (done.has(name)) return;
    for (const need of needsOf(name)) visit(need, [...trail, name]);
    done.add(name);
  }
  for (const name of names) visit(name, []);
  return [...done];
}
