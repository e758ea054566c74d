import { forkOf } from "../cline/messages/history.ts";
import { PARENT_EFFORT } from "../cline/messages/reasoning.ts";
import { WAIT_ROUND } from "../cline/messages/tool-names.ts";
import { recall } from "../context/recall.ts";
import type { Child } from "../crew/child/child.ts";
import type { ChildTool } from "../crew/child/runner.ts";
import { isBlank, withoutBlanks } from "../formats/blanks.ts";
import { describeIssues } from "../formats/issues.ts";
import { messageOf } from "../system/errors.ts";
import { clip, oneLine } from "../text/clip.ts";
import { plain } from "../text/plain.ts";
import { catalogTools } from "./catalog-tools.ts";
import type { Handlers, ToolContext } from "./context.ts";
import { describeTool, SHARED_TOOLS, SUBAGENT_TOOLS, TOOLS, type ToolName } from "./definitions.ts";
import { subagentTools } from "./subagent-tools.ts";

const HANDLERS: Handlers<ToolName> = {
  ...subagentTools,
  ...catalogTools,
  recall_output: (input, { transcript }) => recall(transcript?.() ?? [], input),
};

/** Never throws, because five thrown errors in a row switch a plugin off. */
export async function runTool(name: ToolName, input: unknown, context: ToolContext): Promise<object> {
  try {
    const schema = TOOLS[name].input;
    const parsed = schema.safeParse(withoutBlanks(argumentsIn(input), schema, "model"));
    if (parsed.success) return forFiveLines(await HANDLERS[name](parsed.data as never, context));
    const issues = describeIssues(parsed.error, schema).map(({ message }) => message);
    return failure(`Invalid input for ${name}: ${issues.join("; ")}`);
  } catch (error) {
    return failure(error);
  }
}

export function failure(error: unknown): object {
  return { error: clip(messageOf(error), 1200) };
}

function argumentsIn(input: unknown): unknown {
  if (isBlank(input)) return {};
  return typeof input === "object" && !Array.isArray(input)
    ? { ...input, [WAIT_ROUND]: undefined, [PARENT_EFFORT]: undefined }
    : input;
}

const descriptions = new Map<ToolName, ReturnType<typeof describeTool>>();

/** The crew's tools as one child gets them. */
export function childTools(
  child: Child,
  shared: Pick<ToolContext, "project" | "workflowCatalog" | "crew">,
): ChildTool[] {
  const { id, conversation } = child.run;
  const { kind, access } = child.spec;
  const names: ToolName[] = [...SHARED_TOOLS, "give_up"];
  if (kind !== "step") names.push("ask_parent");
  if (access.subagents) names.push(...SUBAGENT_TOOLS);
  return names.map((name) => {
    const description = descriptions.get(name) ?? describeTool(name);
    descriptions.set(name, description);
    return {
      ...description,
      execute(input, { toolCallId = "" }) {
        const { model } = child.recorder.progress;
        const { runs } = shared.crew().ledger;
        const paid = runs.get(id).usage.cost > 0;
        const caller = {
          conversation,
          runId: id,
          model: { ...model, paid, effort: child.spec.effort },
          planMode: child.spec.planMode,
          receipt: toolCallId,
          history: () => forkOf(runs.transcript(id)),
          signal: child.signal,
        };
        return runTool(name, input, { ...shared, child, caller, transcript: () => runs.transcript(id) });
      },
    };
  });
}

const LONGEST_SHOWN = 300;

/**
 * The TUI shows a result as indented JSON, cut after five lines, and a long text is one line that fills the screen. So
 * such a text goes last, and its start and size stand in its place.
 */
function forFiveLines(result: object): object {
  const { text, ...rest } = result as { text?: unknown };
  if (typeof text !== "string" || text.length <= LONGEST_SHOWN) return result;
  const fields = Object.entries(rest).filter(([, value]) => value !== undefined);
  const size = fields.length < 3 ? { lines: text.split("\n").length, characters: text.length } : {};
  return {
    ...Object.fromEntries(fields.slice(0, 1)),
    begins: oneLine(plain(text.slice(0, 400)), 80),
    ...size,
    ...rest,
    text,
  };
}
