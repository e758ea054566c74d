import type { HookPayload } from "../cline/messages/hook-payload.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import { Unreadable } from "../guard/action.ts";
import type { Guard, GuardedCall } from "../guard/guard.ts";
import type { Objection } from "../guard/judge.ts";
import type { GuardPolicy } from "../settings/policy.ts";
import type { HookAnswers, HookCall } from "./fan-out.ts";

/** The extension runs the tool if any field has another type, `null` included. */
export interface HookReply {
  cancel: boolean;
  errorMessage?: string;
  contextModification?: string;
  overrideInput?: unknown;
}

export interface Dispatch extends Omit<HookCall, "policy"> {
  guard: Guard;
  /** Hears of each broken file and failed hook. */
  warn(problem: string): void;
}

const NO_ANSWERS: HookAnswers = { objections: [], rewrites: [], context: [], problems: [] };

/** Answers one event of a file hook. */
export async function dispatch(parts: Dispatch): Promise<HookReply> {
  const { event, payload, guard, behind } = parts;
  const policy = await guard.policy();
  if (event === "PreToolUse" && !payload.call) throw new Unreadable("the hook's input names no tool");
  const own = event === "PreToolUse" ? guard.judge(callOf(payload), policy).objection : undefined;
  const hasOthers = behind !== undefined || policy.hooks.some((hook) => hook.event === event);
  const answers = hasOthers ? await (await import("./fan-out.ts")).fanOut({ ...parts, policy }) : NO_ANSWERS;

  const problems = [...policy.problems, ...answers.problems];
  problems.forEach(parts.warn);
  const news = guard.report(payload.session, problems).map((problem) => `[crew guard] Tell the user: ${problem}`);
  const context = [...answers.context, ...news].join("\n\n");
  if (event !== "PreToolUse")
    guard.record(payload.session, { kind: "event", text: [event, payload.call?.tool].join(" ") });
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
  const { conversation, session, call: { id, canRewrite = false } = {} } = payload;
  // In a hub, a subagent's session id is its run's id and a suffix.
  const runId = /^crew_[^_]+/.exec(session)?.[0];
  const proof = guard.presence.proofFor(runId ?? conversation, id);
  const call = callOf(payload);
  // A subagent's supervisor has already passed the input as it was.
  const rewrite = rewriteOf(answers, canRewrite && (!proof || proof.callIds !== undefined));
  const rewritten =
    rewrite.input === undefined ? undefined : guard.judge(callOf(payload, rewrite.input), policy).objection;
  const others = [...answers.objections, rewrite.objection, rewritten && { ...rewritten, verdict: "deny" as const }];
  const allow = { cancel: false, overrideInput: rewrite.input };

  const objections = [own, ...others].filter((objection) => objection !== undefined);
  const strictest = objections.find(({ verdict }) => verdict === "deny") ?? objections[0];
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

function rewriteOf({ rewrites }: HookAnswers, isPossible: boolean): { input?: unknown; objection?: Objection } {
  const [first] = rewrites;
  if (!first) return {};
  const isAgreed = new Set(rewrites.map(({ input }) => JSON.stringify(input))).size === 1;
  if (isPossible && isAgreed && first.input !== undefined) return { input: first.input };
  return {
    objection: {
      verdict: "deny",
      rule: first.by,
      subject: "this call",
      reason: `A hook wants to change it, ${isAgreed ? "which cannot be done here" : "and another wants it otherwise"}.`,
      safer: `Make the call as the hook would have it: ${first.wanted}`,
    },
  };
}
