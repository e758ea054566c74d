import type { ASTNode } from "@marcbachmann/cel-js";
import { attempt } from "../../system/attempt.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../text/clip.ts";
import type { Placeholder, Values } from "./template.ts";

const STATUSES = ["done", "failed", "skipped"];
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
};

const STRING = String.raw`\b[rR](?:"[^"]*"|'[^']*')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const MEMBER = String.raw`\s*\.\s*([\p{L}\p{N}_]+(?:-[\p{L}\p{N}_]+)*(?=\s*\.)|[\p{L}\p{N}_]+)|\s*\[\s*["']([^"']*)["']\s*\]`;
const PART = String.raw`\s*\.\s*([\p{L}\p{N}_]+)|\s*\[\s*["']([^"']*)["']\s*\]`;
/** Strings and comments are matched only so that nothing inside them is. */
const NAMED = new RegExp(String.raw`${STRING}|//.*|(?<![\w.])(steps|inputs)\b(?:${MEMBER})?(?:${PART})?`, "gu");

/**
 * The steps and inputs that a condition names, each as far as `steps.NAME.PART` or `inputs.NAME`. Every view of a run
 * needs these for its graph, so they are read without loading the library.
 */
export function namedIn(condition = ""): Placeholder[] {
  return [...condition.matchAll(NAMED)].flatMap(([, root, dotted, indexed, dottedPart, indexedPart]) => {
    const part = root === "steps" ? (dottedPart ?? indexedPart) : undefined;
    return root ? { path: [root, dotted ?? indexed, part].filter((key) => key !== undefined) } : [];
  });
}

async function environment() {
  const { Environment } = await import("@marcbachmann/cel-js");
  const cel = new Environment({ homogeneousAggregateLiterals: false });
  // Every number in JSON is a double, to which CEL would not add 1.
  for (const [sign, compute] of Object.entries(ARITHMETIC))
    for (const operands of [`double ${sign} int`, `int ${sign} double`])
      cel.registerOperator(`${operands}: double`, (a, b) => compute(Number(a), Number(b)));
  return cel.registerVariable("input", "string").registerVariable("inputs", "map<string, string>");
}

const summaryOf = (error: unknown) => oneLine((error as { summary?: string }).summary ?? messageOf(error), 200);

/** Throws where a condition could never give true or false. */
export async function checkCondition(condition: string): Promise<void> {
  const fields = { text: "string", status: "string", exitCode: "int", data: "dyn" };
  const typed = (await environment()).registerType("Step", { fields }).registerVariable("steps", "map<string, Step>");
  const { error, type } = typed.check(condition);
  if (error) throw new Error(`if is not a valid CEL expression: ${summaryOf(error)}.${hintFor(condition, error.node)}`);
  if (type !== "bool" && type !== "dyn")
    throw new Error(`if must be true or false, and this gives ${type}. Compare it, as in inputs.NAME == "yes".`);
  for (const node of nodesIn(typed.parse(condition).ast)) checkLiterals(node);
}

function nodesIn(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(nodesIn);
  const node = part as ASTNode | undefined;
  return node?.op ? [node, ...nodesIn(node.args)] : [];
}

/** The types allow a status that no step ever has, and a pattern that would fail once the steps before it were paid. */
function checkLiterals(node: ASTNode): void {
  const textsIn = (nodes: ASTNode[]) =>
    nodes
      .flatMap((it) => (it.op === "list" ? it.args : it))
      .flatMap(({ op, args }) => (op === "value" && typeof args === "string" ? args : []));
  if ((node.op === "==" || node.op === "!=" || node.op === "in") && node.args.some(isStatus))
    for (const word of textsIn(node.args))
      if (!STATUSES.includes(word))
        throw new Error(`a step's status is never "${oneLine(word, 80)}". It is one of: ${STATUSES.join(", ")}.`);
  if (node.op === "rcall" && node.args[0] === "matches")
    for (const pattern of textsIn(node.args[2]))
      if (!attempt(() => new RegExp(pattern)))
        throw new Error(
          `matches takes a JavaScript regular expression, and "${oneLine(pattern, 80)}" is none.${pattern.includes("(?i)") ? " To ignore case, put lowerAscii() before it." : ""}`,
        );
}

/** `steps.NAME.status`, and not a field of that name in a step's data. */
function isStatus(node: ASTNode): boolean {
  const step = node.op === "." && node.args[1] === "status" ? node.args[0] : undefined;
  const root = step?.op === "." || step?.op === "[]" ? step.args[0] : undefined;
  return root?.op === "id" && root.args === "steps";
}

function hintFor(condition: string, node?: { op?: string; args?: unknown }): string {
  if (condition.includes("{{")) return " Write a value without braces, as in steps.NAME.text.";
  if (node?.op === "id" && node.args === "item") return " A condition holds for the whole step, not for one item.";
  const [root, name] = namedIn(condition).find(({ path }) => !/^[a-z_]\w*$/i.test(path[1] ?? "a"))?.path ?? [];
  if (name && condition.includes(`${root}.${name}`)) return ` Write that name as ${root}["${name}"].`;
  return /\binputs\b/.test(condition) ? " Inputs are text; int(inputs.NAME) gives a number." : "";
}

export async function holds(condition: string, { input, inputs = {}, steps }: Values): Promise<boolean> {
  const results = Object.entries(steps).map(([name, { text, status = "done", exitCode, data }]) => [
    name,
    {
      text,
      status,
      ...(exitCode !== undefined && { exitCode: BigInt(exitCode) }),
      ...(data !== undefined && { data }),
    },
  ]);
  const untyped = (await environment()).registerVariable("steps", "map");
  let answer: unknown;
  try {
    answer = untyped.evaluate(condition, { input, inputs, steps: Object.fromEntries(results) });
  } catch (error) {
    throw new Error(`Its condition, ${oneLine(condition, 200)}, has no answer: ${summaryOf(error)}.`);
  }
  if (typeof answer === "boolean") return answer;
  throw new Error(`Its condition, ${oneLine(condition, 200)}, gave neither true nor false.`);
}
