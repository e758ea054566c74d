import { existsSync } from "node:fs";
import type { AgentExtension, AgentRuntimeStateSnapshot } from "@cline/shared";
import { wordsIn } from "../cline/calls.ts";
import { GUARD_NAME } from "../cline/package.ts";
import { resolvePaths } from "../cline/paths.ts";
import { isRunId } from "../crew/run-id.ts";
import { decidesApproval, SELF_APPROVAL_REFUSAL } from "../crew/self-approval.ts";
import { messageOf } from "../text/errors.ts";
import { WAIT_ROUND } from "../tools/wait-round.ts";
import { ApprovalWatch } from "./approval-watch.ts";
import type { ParentHold } from "./parent-hold.ts";

const LAUNCHES = ["start_subagent", "message_subagent"];

/** The `guard` entry: the hooks. They have 3 s, and a time-out kills their worker, so no child may live here. */
export function createGuardPlugin(): AgentExtension {
  const paths = resolvePaths(process.env);
  let conversation: string | undefined;
  let steer = (_text: string) => {};
  let log = (_error: unknown) => {};
  let opening: Promise<ParentHold> | undefined;
  let watch: ApprovalWatch | undefined;
  let replyHasCalls = false;

  /** Runs `work` for the main agent of a session that may have children. A fault lets Cline carry on. */
  async function withHold<T>(snapshot: AgentRuntimeStateSnapshot, work: (hold: ParentHold) => T, create = false) {
    const id = conversation;
    if (!id || isRunId(id) || snapshot.parentAgentId || !(create || existsSync(paths.ledger))) return undefined;
    try {
      opening ??= import("./parent-hold.ts").then(({ ParentHold }) => new ParentHold(id, paths));
      return work(await opening);
    } catch (error) {
      opening = undefined;
      return void log(error);
    }
  }

  return {
    name: GUARD_NAME,
    manifest: { capabilities: ["hooks"] },
    setup(_api, context) {
      const sessionId = context.session?.sessionId;
      conversation = sessionId;
      watch = sessionId ? new ApprovalWatch(paths, sessionId) : undefined;
      steer = (prompt) => context.emitEvent?.("steer_message", { sessionId, prompt });
      log = (error) => context.logger?.log(`${GUARD_NAME}: ${messageOf(error)}`, { severity: "warn" });
    },
    hooks: {
      async beforeTool({ toolCall: { toolName }, input, snapshot }) {
        if (toolName === "run_commands" && decidesApproval(wordsIn(input)))
          return { skip: true, reason: SELF_APPROVAL_REFUSAL };
        if (LAUNCHES.includes(toolName)) watch?.start();
        if (toolName === "submit_and_exit") {
          const launching = launchesIn(snapshot);
          const reason = await withHold(snapshot, (hold) => hold.reminder(launching), launching > 0);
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

/** All the hooks of a reply run before any of its tools, so the ledger does not show these yet. */
function launchesIn({ messages }: AgentRuntimeStateSnapshot): number {
  const owes = (input: unknown) => (input as { notifyParent?: unknown } | null)?.notifyParent !== false;
  const reply = messages.at(-1)?.content ?? [];
  return reply.filter((part) => part.type === "tool-call" && LAUNCHES.includes(part.toolName) && owes(part.input))
    .length;
}
