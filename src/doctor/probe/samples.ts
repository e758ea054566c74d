import type { AgentMessage, AgentRuntimeHooks, AgentRuntimeStateSnapshot, Message } from "@cline/shared";
import type { HookName } from "./protocol.ts";

type HookInputs = { [Name in HookName]: Parameters<NonNullable<AgentRuntimeHooks[Name]>>[0] };

const LINES_PER_RESULT = 100;

/** What each hook is told in a session that reads one file. */
export function hookSamples(): HookInputs {
  const input = { files: [{ path: "README.md" }] };
  const toolCall = { type: "tool-call", toolCallId: "call_1", toolName: "read_files", input } as const;
  const prompt: AgentMessage = { id: "1", role: "user", content: [{ type: "text", text: "Read it." }], createdAt: 0 };
  const assistantMessage: AgentMessage = { id: "2", role: "assistant", content: [toolCall], createdAt: 1 };
  const messages = [prompt, assistantMessage];
  const usage = { inputTokens: 100, outputTokens: 10, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const ids = { agentId: "agent_check", conversationId: "conv_check", runId: "run_check" };
  const snapshot: AgentRuntimeStateSnapshot = {
    ...ids,
    status: "running",
    iteration: 1,
    messages,
    pendingToolCalls: [],
    usage,
  };
  const definition = { name: "read_files", description: "Read files.", inputSchema: { type: "object" } };
  // Functions do not cross into a plugin's worker, so a real call has no `execute` either.
  const call = { snapshot, tool: definition as never, toolCall, input };
  const output = [{ query: "README.md", result: "1 | # Sample", success: true }];
  return {
    beforeRun: { snapshot },
    beforeModel: { snapshot, request: { systemPrompt: "You are Cline.", messages: [prompt], tools: [definition] } },
    afterModel: { snapshot, assistantMessage, finishReason: "tool-calls" },
    beforeTool: call,
    afterTool: { ...call, result: { output }, startedAt: new Date(0), endedAt: new Date(1), durationMs: 1 },
    onEvent: { type: "turn-started", snapshot, iteration: 1 },
    afterRun: {
      snapshot,
      result: { ...ids, status: "completed", iterations: 1, outputText: "Done.", messages, usage },
    },
  };
}

/**
 * Conversations in the two shapes that a builder gets: one message for each result when Cline counts, and parallel
 * results merged when it sends. The long ones fill a window of 200,000 tokens, so that a compacting builder acts.
 */
export function conversationSamples(): Message[][] {
  return [conversation(2, "sending"), conversation(75, "counting"), conversation(75, "sending")];
}

function conversation(turns: number, shape: "counting" | "sending"): Message[] {
  const messages: Message[] = [{ role: "user", content: [{ type: "text", text: "Find the bug and fix it." }] }];
  for (let turn = 0; turn < turns; turn++) {
    // Replies of one to three calls, so that no fixed count of messages always cuts between turns.
    const calls = Array.from({ length: 1 + (turn % 3) }, (_, index) => sampleCall(turn, index));
    messages.push({
      role: "assistant",
      content: [{ type: "text", text: `Step ${turn}.` }, ...calls.map(({ use }) => use)],
    });
    const results = calls.map(({ result }) => result);
    for (const content of shape === "sending" ? [results] : results.map((result) => [result]))
      messages.push({ role: "user", content });
    if (turn % 10 === 6)
      messages.push(
        { role: "assistant", content: [{ type: "text", text: "That part is done." }] },
        { role: "user", content: [{ type: "text", text: `Go on with part ${turn}.` }] },
      );
  }
  return shape === "sending" ? messages : messages.map((message, index) => ({ id: `msg_${index}`, ...message }));
}

function sampleCall(turn: number, index: number) {
  const id = `call_${turn}_${index}`;
  const path = `src/module-${(turn + index) % 40}.ts`;
  const [name, query, input] =
    index === 1
      ? ["run_commands", `cat ${path}`, { commands: [`cat ${path}`] }]
      : ["read_files", path, { files: [{ path }] }];
  const lines = Array.from(
    { length: LINES_PER_RESULT },
    (_, n) => `${n + 1} | export const value${n} = compute(${turn}, ${n});`,
  );
  // Cline's own tools answer in this form, although its types allow only text and files.
  const content = [{ query, result: lines.join("\n"), success: true }] as never;
  return {
    use: { type: "tool_use" as const, id, name, input },
    result: { type: "tool_result" as const, tool_use_id: id, name, content },
  };
}

/** Describes the first tool result that follows no call of its own, or call that the next reply finds unanswered. */
export function firstOrphan(messages: readonly Message[]): string | undefined {
  const open = new Set<string>();
  const unanswered = () => (open.size > 0 ? `the call ${[...open][0]} has no result` : undefined);
  for (const { role, content } of messages) {
    if (role === "assistant" && open.size > 0) return unanswered();
    for (const block of Array.isArray(content) ? content : []) {
      if (block.type === "tool_use") open.add(block.id);
      else if (block.type === "tool_result" && !open.delete(block.tool_use_id))
        return `the result of ${block.tool_use_id} has no call`;
    }
  }
  return unanswered();
}
