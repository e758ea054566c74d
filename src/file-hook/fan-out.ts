import PQueue from "p-queue";
import type { HookPayload } from "../cline/messages/hook-payload.ts";
import type { Objection } from "../guard/judge.ts";
import { redact } from "../guard/redact.ts";
import type { ExternalHook } from "../settings/claude-hooks.ts";
import type { HookEvent } from "../settings/hook-events.ts";
import type { GuardPolicy } from "../settings/policy.ts";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { clip, oneLine } from "../text/clip.ts";
import { claudeCalls } from "./claude-calls.ts";
import { type HookAnswer, readAnswer } from "./read-answer.ts";
import { adoptedCommand, runHook, shellCommand } from "./run-hook.ts";

const AT_ONCE = 16;

export interface HookCall {
  event: HookEvent;
  payload: HookPayload;
  policy: GuardPolicy;
  workspace: string;
  cwd: string;
  env: Environment;
  /** The hook file that ours took the place of. */
  behind?: string;
}

export interface HookAnswers {
  objections: Objection[];
  /** `input` is absent where the change has no form in Cline's tool. */
  rewrites: { by: string; input?: unknown; wanted: string }[];
  context: string[];
  problems: string[];
}

/** Runs every other hook of the event, side by side under one deadline. */
export async function fanOut(occasion: HookCall): Promise<HookAnswers> {
  const { event, payload, policy, workspace, cwd, env, behind } = occasion;
  const deadline = Date.now() + policy.hookTimeoutSeconds * 1000;
  const queue = new PQueue({ concurrency: AT_ONCE });
  const answers: HookAnswers = { objections: [], rewrites: [], context: [], problems: [] };

  const ask = (hook: ExternalHook, input: object) =>
    queue.add(async () => {
      const argv = hook.command === behind ? adoptedCommand(behind) : shellCommand(hook.command);
      const timeoutMs = Math.min(deadline - Date.now(), (hook.timeoutSeconds ?? Number.POSITIVE_INFINITY) * 1000);
      const place = { cwd, env: { ...env, CLAUDE_PROJECT_DIR: hook.root ?? workspace } };
      return readAnswer(await runHook(argv, JSON.stringify(input), { ...place, timeoutMs }), hook.format);
    });

  async function consult(hook: ExternalHook): Promise<HookAnswer[]> {
    try {
      const calls =
        hook.format === "claude"
          ? claudeCalls(event, payload, cwd)
          : [{ tool_name: payload.call?.tool, ...payload.raw }];
      const matcher = new RegExp(`^(?:${hook.matcher && hook.matcher !== "*" ? hook.matcher : ".*"})$`);
      const matching = calls.filter(({ tool_name }) => tool_name === undefined || matcher.test(String(tool_name)));
      const replies = await Promise.all(
        matching.map((call) => ask(hook, hook.format === "claude" ? call : payload.raw)),
      );
      return replies.map((reply) =>
        hook.format === "claude" && reply.rewrite ? inClineForm(reply, payload, calls.length) : reply,
      );
    } catch (error) {
      return [{ failure: messageOf(error) }];
    }
  }

  const hooks = policy.hooks.filter((hook) => hook.event === event);
  if (behind) hooks.push({ event, command: behind, format: "cline" });
  for (const [index, replies] of (await Promise.all(hooks.map(consult))).entries()) {
    const by = `hook ${nameOf(hooks[index]?.command ?? "")}`;
    const object = (verdict: Objection["verdict"], reason: string, safer: string) =>
      answers.objections.push({ verdict, rule: by, subject: "this call", reason: clip(reason, 2_000), safer });
    for (const { verdict, reason, rewrite, context, failure } of replies) {
      if (verdict) object(verdict, reason || "The hook gave no reason.", "Do as the hook says, or ask the user.");
      if (rewrite) answers.rewrites.push({ by, ...rewrite });
      if (context) answers.context.push(clip(context, 10_000));
      if (!failure) continue;
      const problem = `The ${event} ${by} failed: ${oneLine(redact(failure), 300)}`;
      if (!answers.problems.includes(problem)) answers.problems.push(problem);
      if (policy.onHookFailure === "block")
        object("deny", `${problem}, and hooks.onFailure is "block".`, "Tell the user.");
    }
  }
  return answers;
}

/** A command's end usually says most about it. */
function nameOf(command: string): string {
  const line = oneLine(redact(command), 2_000);
  return line.length > 90 ? `…${line.slice(-89)}` : line;
}

/** Of Claude's changed inputs, only a lone command can be put back into Cline's call. */
function inClineForm(reply: HookAnswer, { call }: HookPayload, targets: number): HookAnswer {
  const command = (reply.rewrite?.input as { command?: unknown } | undefined)?.command;
  const fits = targets === 1 && call?.tool === "run_commands" && typeof command === "string";
  return {
    ...reply,
    rewrite: { wanted: reply.rewrite?.wanted ?? "", input: fits ? { commands: [command] } : undefined },
  };
}
