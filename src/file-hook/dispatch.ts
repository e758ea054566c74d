import type { HookPayload } from "../cline/messages/hook-payload.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import { Unreadable } from "../guard/action.ts";
import type { GuardedCall } from "../guard/guard.ts";
import type { Objection } from "../guard/objection.ts";
import { type HookAnswers, NOT_ACTED_ON, noAnswers, rewriteOf, strictestOf } from "../hooks/answers.ts";
import type { HookCall } from "../hooks/fan-out.ts";
import type { GuardPolicy } from "../settings/policy.ts";

/** The extension runs the tool if any field has another type, `null` included. */
export interface HookReply {
  cancel: boolean;
  errorMessage?: string;
  contextModification?: string;
  overrideInput?: unknown;
}

export interface Dispatch extends Omit<HookCall, "policy"> {
  /** Hears of each broken file and failed hook. */
  warn(problem: string): void;
}

/** Answers one event of a file hook. */
export async function dispatch(parts: Dispatch): Promise<HookReply> {
  const { event, payload, guard, behind } = parts;
  const policy = await guard.policy();
  if (event === "PreToolUse" && !payload.call) throw new Unreadable("the hook's input names no tool");
  const own = event === "PreToolUse" ? guard.judge(callOf(payload), policy).objection : undefined;
  // The crew itself runs the listed hooks around a subagent's calls.
  const hooks = payload.subagent && payload.call ? [] : policy.hooks.filter((hook) => hook.event === event);
  const answers =
    behind !== undefined || hooks.length > 0
      ? await (await import("../hooks/fan-out.ts")).fanOut({ ...parts, policy: { ...policy, hooks } })
      : noAnswers();

  const problems = [...policy.problems, ...answers.problems];
  if (answers.replacement) problems.push(`${answers.replacement.title} replaced a result, ${NOT_ACTED_ON}.`);
  problems.forEach(parts.warn);
  const news = guard.report(payload.session, problems).map((problem) => `[crew guard] Tell the user: ${problem}`);
  const context = [...answers.context, ...news].join("\n\n");
  if (event !== "PreToolUse")
    guard.record(payload.session, { kind: "event", text: [event, payload.call?.tool].join(" ") });
  const cancellation = answers.stop ?? (event === "UserPromptSubmit" ? answers.objections[0]?.reason : undefined);
  if (cancellation) {
    guard.record(payload.session, { kind: "deny", rule: event, text: cancellation });
    return { cancel: true, errorMessage: cancellation };
  }
  const reply = event === "PreToolUse" ? decide(parts, policy, own, answers) : { cancel: false };
  return context && !reply.cancel ? { ...reply, contextModification: context } : reply;
}

function callOf({ session, call }: HookPayload, input = call?.input): GuardedCall {
  return { session, requests: () => requestsOf(call?.tool ?? "", input) };
}

function decide(
  { payload, guard }: Dispatch,
  policy: GuardPolicy,
  own: Objection | undefined,
  answers: HookAnswers,
): HookReply {
  const { conversation, subagent, call: { id, canRewrite = false } = {} } = payload;
  const proof = guard.presence.proofFor(subagent?.id ?? conversation, id);
  const call = callOf(payload);
  // A subagent's supervisor has already passed the input as it was.
  const rewrite = rewriteOf(answers, canRewrite && (!proof || proof.callIds !== undefined));
  const rewritten =
    rewrite.input === undefined ? undefined : guard.judge(callOf(payload, rewrite.input), policy).objection;
  const others = [...answers.objections, rewrite.objection, rewritten && { ...rewritten, verdict: "deny" as const }];
  const allow = { cancel: false, overrideInput: rewrite.input };

  const strictest = strictestOf([own, ...others]);
  if (!strictest) return allow;
  // The guard inside Cline will find the same fault, and its refusal lets the run go on.
  const isLeftToProof = strictest === own && proof !== undefined;
  const canRefer = id !== undefined && proof?.callIds !== undefined;
  if (isLeftToProof && (!canRefer || own.verdict === "ask")) return allow;

  const refusal = guard.settle(call, strictest, id ?? "");
  if (!refusal) return allow;
  if (!canRefer) return { cancel: true, errorMessage: refusal };
  guard.presence.refer(conversation, id, refusal);
  return { cancel: false };
}
