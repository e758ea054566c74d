import { toolCallOf } from "../cline/messages/calls.ts";
import { subagentPayload } from "../cline/messages/hook-payload.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { ChildHooks, HookedTurn, ToolCall, ToolResult } from "../crew/child/runner.ts";
import type { Guard } from "../guard/guard.ts";
import { attempt } from "../system/attempt.ts";
import { CHILD_MARK, type Environment } from "../system/environment.ts";
import { type HookAnswers, noAnswers, rewriteOf, strictestOf } from "./answers.ts";

/**
 * Runs the user's and the project's hooks around a child's calls. The crew knows which project a worktree belongs to,
 * and can refuse a call without ending the run. A file hook can do neither, and may not be installed.
 */
export function hooksForChildren(guard: Guard, workspace: string, env: Environment): ChildHooks {
  async function consult(call: ToolCall, turn: HookedTurn, result?: ToolResult): Promise<HookAnswers> {
    const { runId, preset, cwd, worktree, signal } = turn;
    const event = result ? "PostToolUse" : "PreToolUse";
    const policy = await guard.policy();
    const idle = policy.untrustedHooks.map((root) => `The hooks of ${root} did not run. They need \`crew trust\`.`);
    // The guard refuses a call that cannot be read.
    if (!policy.hooks.some((hook) => hook.event === event) || !attempt(() => requestsOf(call.name, call.input)))
      return { ...noAnswers(), problems: idle };
    const { fanOut } = await import("./fan-out.ts");
    const answers = await fanOut({
      event,
      payload: subagentPayload({ id: runId, preset }, workspace, call, result),
      env: { ...env, [CHILD_MARK]: env[CHILD_MARK] || "session" },
      policy,
      guard,
      workspace,
      cwd,
      worktree,
      signal,
    });
    if (signal.aborted) return noAnswers();
    guard.report(runId, answers.problems);
    return { ...answers, problems: [...idle, ...answers.problems] };
  }

  return {
    async before(call, turn) {
      const answers = await consult(call, turn);
      const { input, objection } = rewriteOf(answers, true);
      const strictest = strictestOf([...answers.objections, objection]);
      const guarded = { session: turn.runId, cwd: turn.cwd, requests: () => requestsOf(call.name, call.input) };
      const { context, problems: notes, stop } = answers;
      const changed = input === undefined ? undefined : toolCallOf(call.name, input);
      return { context, notes, stop, changed, refusal: strictest && guard.settle(guarded, strictest) };
    },
    async after(call, result, turn) {
      const { context, problems: notes, stop, replacement } = await consult(call, turn, result);
      return { context, notes, stop, output: replacement?.output };
    },
  };
}
