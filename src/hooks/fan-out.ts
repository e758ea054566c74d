import PQueue from "p-queue";
import type { HookPayload } from "../cline/messages/hook-payload.ts";
import type { Guard, GuardedCall } from "../guard/guard.ts";
import type { Objection } from "../guard/objection.ts";
import { redact } from "../guard/redact.ts";
import type { ExternalHook } from "../settings/claude-hooks.ts";
import { commandLineOf } from "../settings/hook-commands.ts";
import type { HookEvent } from "../settings/hook-events.ts";
import type { GuardPolicy } from "../settings/policy.ts";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { clip, oneLine } from "../text/clip.ts";
import { type HookAnswers, NOT_ACTED_ON, noAnswers } from "./answers.ts";
import { type ClaudeCall, claudeCalls } from "./claude-calls.ts";
import { commandOf } from "./hook-command.ts";
import { type CallReader, isFor } from "./matching.ts";
import { type HookAnswer, readAnswer } from "./read-answer.ts";
import { adoptedCommand, runHook, startInBackground } from "./run-hook.ts";

const AT_ONCE = 16;
const MAX_CONTEXT_CHARS = 10_000;

export interface HookCall extends Pick<GuardedCall, "worktree"> {
  event: HookEvent;
  payload: HookPayload;
  policy: GuardPolicy;
  guard: Guard;
  workspace: string;
  cwd: string;
  env: Environment;
  /** The hook file that ours took the place of. */
  behind?: string;
  signal?: AbortSignal;
}

/** Runs every other hook of the event, side by side under one deadline. */
export async function fanOut(occasion: HookCall): Promise<HookAnswers> {
  const { event, payload, policy, guard, workspace, cwd, worktree, env, behind, signal } = occasion;
  const deadline = Date.now() + policy.hookTimeoutSeconds * 1000;
  const queue = new PQueue({ concurrency: AT_ONCE });
  const started = new Set<string>();
  const reader: CallReader = {
    context: () => guard.context(policy, cwd, worktree),
    judge: (request) => guard.judge({ session: payload.session, cwd, worktree, requests: () => [request] }, policy),
  };

  async function ask(hook: ExternalHook, call?: ClaudeCall): Promise<HookAnswer> {
    const projectDir = hook.root ?? workspace;
    const argv =
      hook.command === behind
        ? adoptedCommand(behind)
        : commandOf(hook, { cwd, projectDir, trustedScripts: policy.trustedScripts });
    const input = JSON.stringify(call ?? payload.raw);
    // A handler that is listed twice runs once.
    const key = JSON.stringify([argv, projectDir, hook.inBackground, input]);
    if (started.has(key)) return {};
    started.add(key);
    const place = { cwd, env: { ...env, CLAUDE_PROJECT_DIR: projectDir } };
    if (hook.inBackground) return { failure: await startInBackground(argv, input, place) };
    return queue.add(async () => {
      const timeoutMs = Math.min(deadline - Date.now(), (hook.timeoutSeconds ?? Number.POSITIVE_INFINITY) * 1000);
      return readAnswer(await runHook(argv, input, { ...place, timeoutMs, signal }), call);
    });
  }

  async function consult(hook: ExternalHook): Promise<HookAnswer[]> {
    const tool = payload.call?.tool;
    try {
      if (hook.format === "cline")
        return isFor(hook, { hook_event_name: event, tool_name: tool }, tool, reader) ? [await ask(hook)] : [];
      const calls = claudeCalls(event, payload, cwd);
      const matching = calls.filter((call) => isFor(hook, call, tool, reader));
      return await Promise.all(matching.map(async (call) => inClineForm(await ask(hook, call), call, calls, payload)));
    } catch (error) {
      return [{ failure: messageOf(error) }];
    }
  }

  const hooks = policy.hooks.filter((hook) => hook.event === event);
  if (behind) hooks.push({ event, command: behind, format: "cline" });
  const answers = noAnswers();
  const consulted = await Promise.all(hooks.map(async (hook) => ({ hook, replies: await consult(hook) })));
  for (const { hook, replies } of consulted) for (const reply of replies) collect(answers, reply, hook, occasion);
  return { ...answers, context: [...new Set(answers.context)], problems: [...new Set(answers.problems)] };
}

function collect(answers: HookAnswers, reply: HookAnswer, hook: ExternalHook, { event, policy }: HookCall): void {
  const { verdict, reason, rewrite, context, output, stop, message, ignored = [], failure } = reply;
  const by = `hook ${nameOf(commandLineOf(hook))}`;
  const title = `The ${hook.claudeEvent ?? event} ${by}`;
  const tell = (what: string, detail: string) =>
    answers.problems.push(`${title} ${what}: ${oneLine(redact(detail), 300)}`);
  const object = (verdict: Objection["verdict"], reason: string, safer: string) =>
    answers.objections.push({ verdict, rule: by, subject: "this call", reason: clip(reason, 2_000), safer });
  const isClaude = hook.format === "claude";
  const canBlock = event === "PreToolUse" || (event === "UserPromptSubmit" && isClaude);
  const why = reason || "The hook gave no reason.";

  if (verdict && canBlock) object(verdict, why, "Do as the hook says, or ask the user.");
  else if (verdict && event !== "PostToolUse") tell(`objected, ${NOT_ACTED_ON}`, why);
  else if (verdict && !stop && (reason || isClaude))
    answers.context.push(`${title} says: ${clip(why, MAX_CONTEXT_CHARS)}`);
  if (stop && (canBlock || event === "PostToolUse"))
    answers.stop ??= `${title} stopped the agent: ${clip(stop, 2_000)}`;
  if (rewrite) answers.rewrites.push({ by, ...rewrite });
  if (context) answers.context.push(clip(context, MAX_CONTEXT_CHARS));
  if (output !== undefined) answers.replacement = { title, output };
  if (message) tell("has a message", message);
  if (ignored.length > 0) tell(`printed a field ${NOT_ACTED_ON}`, ignored.join(", "));
  if (!failure) return;
  tell("failed", failure);
  if (policy.onHookFailure === "block" && event === "PreToolUse" && !hook.inBackground)
    object("deny", `${answers.problems.at(-1)}, and hooks.onFailure is "block".`, "Tell the user.");
}

/** A command's end usually says most about it. */
function nameOf(command: string): string {
  const line = oneLine(redact(command), 2_000);
  return line.length > 90 ? `…${line.slice(-89)}` : line;
}

/** Puts a changed input or result back into Cline's call, where the call has only that one target. */
function inClineForm(reply: HookAnswer, asked: ClaudeCall, all: ClaudeCall[], { call }: HookPayload): HookAnswer {
  const isAlone = all.length === 1;
  const { rewrite, output } = reply;
  // One target's output cannot stand for the others', and the hook may be hiding a secret.
  if (output !== undefined && !isAlone)
    return { ...reply, output: "A hook has withheld this result. Send one command or file in each call." };
  if (!rewrite) return reply;
  const { command } = Object(rewrite.input) as { command?: unknown };
  const isCommand = call?.tool === "run_commands" && typeof command === "string";
  const hasSameInput = [call?.tool, `mcp__${call?.tool}`].includes(asked.tool_name);
  const input = isCommand ? { commands: [command] } : hasSameInput ? rewrite.input : undefined;
  return { ...reply, rewrite: { wanted: rewrite.wanted, input: isAlone ? input : undefined } };
}
