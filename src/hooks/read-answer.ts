import { OUTPUT_REPLACEMENTS } from "../settings/claude-contract.ts";
import { parseJson } from "../system/attempt.ts";
import { clip } from "../text/clip.ts";
import type { ClaudeCall } from "./claude-calls.ts";
import type { HookOutcome } from "./run-hook.ts";

const CLAUDE_BLOCKS = 2;
/** At these, what a hook prints is for the model even where it is not JSON. */
const TAKE_PLAIN_TEXT = ["SessionStart", "UserPromptSubmit"];
/** The fields of `hookSpecificOutput` that are acted on at an event, besides `additionalContext`. */
const SPECIFIC_FIELDS: Record<string, string[]> = {
  PreToolUse: ["permissionDecision", "permissionDecisionReason", "updatedInput"],
  PostToolUse: OUTPUT_REPLACEMENTS,
};

export interface HookAnswer {
  /** Absent: no objection. A hook's "allow" is no more than that. */
  verdict?: "ask" | "deny";
  reason?: string;
  rewrite?: { input?: unknown; wanted: string };
  context?: string;
  /** What the model is to read in place of the tool's result. */
  output?: unknown;
  /** Why the agent must stop altogether. */
  stop?: string;
  /** For the user. */
  message?: string;
  /** The fields that it printed in vain. */
  ignored?: string[];
  failure?: string;
}

type Fields = Record<string, unknown>;

const text = (...values: unknown[]) =>
  values.find((value): value is string => typeof value === "string" && value.trim() !== "");

/** What a hook meant. `call` is what a Claude-style hook was given. A block counts even where the hook then failed. */
export function readAnswer({ code, stdout, stderr, fault }: HookOutcome, call?: ClaudeCall): HookAnswer {
  const reply = objectIn(stdout);
  const answer = call ? fromClaude(reply ?? {}, call) : fromCline(reply ?? {});
  if (call && code === CLAUDE_BLOCKS)
    return {
      ...answer,
      verdict: "deny",
      reason: text(answer.verdict === "deny" && answer.reason, stderr.trim(), answer.reason),
    };
  const isGarbled = !reply && stdout.trim() !== "" && (!call || stdout.trimStart().startsWith("{"));
  // In Claude Code, JSON outranks any exit code but the one that blocks.
  const hasFailed = code !== 0 && !(call && reply && !answer.ignored?.length);
  const failure =
    fault ?? (hasFailed ? `it exited with ${code}. ${stderr}` : isGarbled ? "its output is not JSON" : undefined);
  if (failure) return { verdict: answer.verdict, reason: answer.reason, failure };
  return !reply && call && TAKE_PLAIN_TEXT.includes(call.hook_event_name) ? { context: text(stdout.trim()) } : answer;
}

function fromCline(reply: Fields): HookAnswer {
  return {
    verdict: reply.cancel === true ? "deny" : reply.review === true ? "ask" : undefined,
    reason: text(reply.errorMessage, reply.contextModification),
    rewrite: rewriteTo(reply.overrideInput),
    context: text(reply.contextModification, reply.context),
  };
}

function fromClaude(reply: Fields, call: ClaudeCall): HookAnswer {
  const { continue: goesOn, stopReason, suppressOutput: _, systemMessage, decision, reason, ...rest } = reply;
  const { hookSpecificOutput, ...unknown } = rest;
  const { hookEventName: __, additionalContext, ...specific } = Object(hookSpecificOutput) as Fields;
  const taken = SPECIFIC_FIELDS[call.hook_event_name] ?? [];
  const { permissionDecision: permission, permissionDecisionReason, updatedInput } = specific;
  const isOneOf = (value: unknown, ...known: string[]) => value == null || known.includes(value as string);
  const isUnchanged = JSON.stringify(updatedInput) === JSON.stringify(call.tool_input);
  const denies = permission === "deny" || decision === "block" || goesOn === false;
  const mcpOutput = call.tool_name?.startsWith("mcp__") ? specific.updatedMCPToolOutput : undefined;
  return {
    // A deferred call waits for someone's answer, as a held one does.
    verdict: denies ? "deny" : permission === "ask" || permission === "defer" ? "ask" : undefined,
    reason: text(permissionDecisionReason, reason, stopReason),
    rewrite: isUnchanged ? undefined : rewriteTo(updatedInput),
    context: text(additionalContext),
    output: call.hook_event_name === "PostToolUse" ? (specific.updatedToolOutput ?? mcpOutput) : undefined,
    stop: goesOn === false ? (text(stopReason, reason) ?? "It gave no reason.") : undefined,
    message: text(systemMessage),
    ignored: [
      ...Object.keys(unknown),
      ...Object.keys(specific).flatMap((key) => (taken.includes(key) ? [] : `hookSpecificOutput.${key}`)),
      ...(isOneOf(decision, "block", "approve") ? [] : [`decision: ${JSON.stringify(decision)}`]),
      ...(isOneOf(permission, "allow", "deny", "ask", "defer")
        ? []
        : [`permissionDecision: ${JSON.stringify(permission)}`]),
    ],
  };
}

const rewriteTo = (input: unknown) =>
  input == null ? undefined : { input, wanted: clip(JSON.stringify(input), 1_000) };

/** Cline lets a hook print other lines before its answer, and mark the answer with a prefix. */
function objectIn(stdout: string): Fields | undefined {
  const marked = stdout.split("\n").findLast((line) => line.startsWith("HOOK_CONTROL\t"));
  const afterChatter = stdout.slice(stdout.lastIndexOf("\n{") + 1);
  return [marked?.slice(marked.indexOf("\t")) ?? stdout, afterChatter]
    .map((candidate) => parseJson<Fields>(candidate))
    .find((value) => typeof value === "object" && value !== null);
}
