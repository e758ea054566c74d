import { existsSync } from "node:fs";
import type { AgentExtension, AgentRuntimeStateSnapshot } from "@cline/shared";
import type { ParentHold } from "../app/parent-hold.ts";
import { GUARD_NAME } from "../cline/files/package.ts";
import { resolvePaths } from "../cline/files/paths.ts";
import { effortOf, PARENT_EFFORT } from "../cline/messages/reasoning.ts";
import { LAUNCHES, WAIT_ROUND, WAKING_TOOLS } from "../cline/messages/tool-names.ts";
import { isRunId } from "../crew/run-id.ts";
import { messageOf } from "../system/errors.ts";
import { ApprovalWatch } from "./approval-watch.ts";
import { GuardHook } from "./guard-hook.ts";

/** The `guard` entry: the hooks. They have 3 s, and a time-out kills their worker, so no child may live here. */
export function createGuardPlugin(): AgentExtension {
  const paths = resolvePaths(process.env);
  let conversation: string | undefined;
  let steer = (_text: string) => {};
  let log = (_error: unknown) => {};
  let opening: Promise<ParentHold> | undefined;
  let watch: ApprovalWatch | undefined;
  let guardHook: GuardHook | undefined;
  let replyHasCalls = false;
  let effort: unknown;
  let detachesByDefault = async () => false;

  /** Runs `work` for the main agent of a session that may have children. A fault lets Cline carry on. */
  async function withHold<T>(snapshot: AgentRuntimeStateSnapshot, work: (hold: ParentHold) => T, create = false) {
    const id = conversation;
    if (!id || isRunId(id) || snapshot.parentAgentId || !(create || existsSync(paths.ledger))) return undefined;
    try {
      opening ??= import("../app/parent-hold.ts").then(({ ParentHold }) => new ParentHold(id, paths));
      return work(await opening);
    } catch (error) {
      opening = undefined;
      return void log(error);
    }
  }

  return {
    name: GUARD_NAME,
    manifest: { capabilities: ["hooks", "commands"] },
    setup(api, context) {
      const sessionId = context.session?.sessionId;
      conversation = sessionId;
      watch = sessionId ? new ApprovalWatch(paths, sessionId) : undefined;
      steer = (prompt) => context.emitEvent?.("steer_message", { sessionId, prompt });
      log = (error) => context.logger?.log(`${GUARD_NAME}: ${messageOf(error)}`, { severity: "warn" });
      // In sandbox mode Cline loads us into our own children too, whose calls the crew judges.
      if (sessionId && isRunId(sessionId)) return;
      const cwd = context.cwd ?? context.workspaceInfo?.rootPath ?? process.cwd();
      const project = { paths, env: process.env, cwd, workspace: context.workspaceInfo?.rootPath ?? cwd };
      detachesByDefault = async () => (await import("../app/project.ts")).openProject(project).settings().detach;
      const opened = new GuardHook(project, sessionId ?? "", log);
      guardHook = opened;
      api.registerCommand({
        name: "guard",
        description: "Let a call that the guard holds run once: /guard allow [id]",
        handler: (input) => opened.command(input),
      });
    },
    hooks: {
      beforeModel({ snapshot, request }) {
        if (!snapshot.parentAgentId) effort = effortOf(request.options);
        return undefined;
      },

      afterModel({ snapshot, assistantMessage }) {
        const calls = assistantMessage.content.filter((part) => part.type === "tool-call");
        guardHook?.expect(snapshot.conversationId ?? "", calls);
        return undefined;
      },

      async beforeTool({ toolCall: { toolName, toolCallId }, input, snapshot }) {
        const verdict = await guardHook?.check(snapshot.conversationId ?? "", toolCallId, toolName, input);
        if (verdict) return verdict;
        if (WAKING_TOOLS.includes(toolName)) watch?.start();
        if (effort && LAUNCHES.includes(toolName) && typeof input === "object")
          return { input: { ...input, [PARENT_EFFORT]: effort } };
        if (toolName === "submit_and_exit") {
          const launches = launchesIn(snapshot);
          const detaches = launches.length > 0 && (await detachesByDefault().catch(() => false));
          const holds = (hold: ParentHold, { sessionId, detach }: Launch) =>
            !(sessionId ? hold.isDetached(sessionId) : (detach ?? detaches));
          const remind = (hold: ParentHold) => hold.reminder(launches.filter((it) => holds(hold, it)).length);
          const reason = await withHold(snapshot, remind, launches.length > 0);
          if (reason) return { skip: true, reason };
        }
        if (
          toolName === "wait_subagents" &&
          typeof input === "object" &&
          (await withHold(snapshot, (hold) => hold.waits()))
        ) {
          return { input: { ...input, [WAIT_ROUND]: snapshot.iteration } };
        }
        return undefined;
      },

      async onEvent(event) {
        const refusal = event.type === "status-notice" ? event.metadata?.providerError : undefined;
        if (refusal || event.type === "run-failed") {
          const error = event.type === "run-failed" ? messageOf(event.error) : String(refusal);
          await import("./parent-overflow.ts")
            .then(({ learnWindow }) => learnWindow(paths, conversation ?? "", error))
            .catch(log);
        }
        if (event.type === "turn-started") replyHasCalls = false;
        if (event.type === "tool-call-delta") replyHasCalls = true;
        if (event.type === "tool-call-delta" || event.type === "tool-started") {
          await withHold(event.snapshot, (hold) => hold.setCallingTools(true));
        }
        // Usage is the last event of a reply, and the last moment at which a steer still keeps the run going.
        if (event.type === "usage-updated" && !replyHasCalls) {
          const reminder = await withHold(event.snapshot, (hold) => hold.reminder());
          if (reminder) steer(`[crew] ${reminder}`);
        }
        const asked = event.type === "tool-started" ? watch?.end() : undefined;
        if (asked !== undefined) await withHold(event.snapshot, (hold) => hold.setApprovesByHand(asked), asked);
      },

      async afterRun({ snapshot, result }) {
        watch?.end();
        await withHold(snapshot, (hold) => {
          if (result.status === "aborted") hold.stopChildren();
          hold.setCallingTools(false);
        });
      },
    },
  };
}

/** The input of a call that sets a child to work. */
type Launch = { sessionId?: unknown; detach?: unknown; notifyParent?: unknown };

/** All the hooks of a reply run before any of its tools, so the ledger does not show these yet. */
function launchesIn({ messages }: AgentRuntimeStateSnapshot): Launch[] {
  return (messages.at(-1)?.content ?? [])
    .flatMap((part) =>
      part.type === "tool-call" && WAKING_TOOLS.includes(part.toolName) ? [(part.input ?? {}) as Launch] : [],
    )
    .filter(({ notifyParent }) => notifyParent !== false);
}
