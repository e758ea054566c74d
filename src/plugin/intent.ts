import { blocksOf, type Message } from "../context/messages.ts";

/** "Workflow" alone is left out, because it mostly means CI. */
const ASKS_FOR_CHILD =
  /\b(sub-?agents?|start_subagent|run_workflow|delegat(e|ing) (it|this|that|the|them|each|to)|(run|start|use) (the|a|my) (\S+ )?workflow)\b/i;

/** Whether the parent is likely to start a child in its next reply: it was just asked to, or has listed the presets. */
export function foretellsChild(messages: readonly Message[]): boolean {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  return messages
    .slice(Math.max(0, lastReply))
    .some((message) =>
      blocksOf(message).some(({ type, name, text = "" }) =>
        message.role === "assistant"
          ? type === "tool_use" && name === "list_agent_presets"
          : type === "text" && !text.includes("[crew") && ASKS_FOR_CHILD.test(text),
      ),
    );
}
