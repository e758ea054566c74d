import type { ExternalHook } from "../settings/claude-hooks.ts";
import { parseJson } from "../system/attempt.ts";
import { clip } from "../text/clip.ts";
import type { HookOutcome } from "./run-hook.ts";

const CLAUDE_BLOCKS = 2;

export interface HookAnswer {
  /** Absent: no objection. A hook's "allow" is no more than that. */
  verdict?: "ask" | "deny";
  reason?: string;
  rewrite?: { input?: unknown; wanted: string };
  context?: string;
  failure?: string;
}

type Fields = Record<string, unknown>;

const text = (...values: unknown[]) =>
  values.find((value): value is string => typeof value === "string" && value.trim() !== "");

/** What a hook meant. A block counts even where the hook then failed. */
export function readAnswer({ code, stdout, stderr, fault }: HookOutcome, format: ExternalHook["format"]): HookAnswer {
  const reply = objectIn(stdout);
  const answer = format === "claude" ? fromClaude(reply ?? {}) : fromCline(reply ?? {});
  if (format === "claude" && code === CLAUDE_BLOCKS)
    return { verdict: "deny", reason: text(stderr.trim(), answer.reason) };
  const isGarbled = !reply && stdout.trim() !== "" && (format === "cline" || stdout.trimStart().startsWith("{"));
  const failure =
    fault ?? (code !== 0 ? `it exited with ${code}. ${stderr}` : isGarbled ? "its output is not JSON" : undefined);
  return failure ? { verdict: answer.verdict, reason: answer.reason, failure } : answer;
}

function fromCline(reply: Fields): HookAnswer {
  return {
    verdict: reply.cancel === true ? "deny" : reply.review === true ? "ask" : undefined,
    reason: text(reply.errorMessage, reply.contextModification),
    rewrite: rewriteTo(reply.overrideInput),
    context: text(reply.contextModification, reply.context),
  };
}

function fromClaude(reply: Fields): HookAnswer {
  const { permissionDecision, permissionDecisionReason, updatedInput, additionalContext } = (reply.hookSpecificOutput ??
    {}) as Fields;
  const denies = permissionDecision === "deny" || reply.decision === "block" || reply.continue === false;
  return {
    verdict: denies ? "deny" : permissionDecision === "ask" ? "ask" : undefined,
    reason: text(permissionDecisionReason, reply.reason, reply.stopReason),
    rewrite: rewriteTo(updatedInput),
    context: text(additionalContext),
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
