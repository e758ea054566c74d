import { join } from "node:path";
import type { HookPayload } from "../cline/messages/hook-payload.ts";
import { LEGACY_TOOLS } from "../cline/messages/tool-names.ts";
import { ExpiringFiles } from "../guard/expiring-files.ts";
import type { HookEvent } from "../settings/hook-events.ts";
import { attempt } from "../system/attempt.ts";
import type { HookReply } from "./dispatch.ts";

const LASTS_MS = 7 * 24 * 3_600_000;
const TURN_EDGES: readonly HookEvent[] = ["TaskCancel", "TaskStart", "TaskResume", "UserPromptSubmit"];

interface Block {
  reason: string;
  /** The events that have passed since. */
  heard: HookEvent[];
}

/** The extension's `next` engine ends a task at a block and drops the reason. This keeps it for the events that follow. */
export class UnseenBlocks {
  readonly #files: ExpiringFiles<Block>;

  constructor(guardFolder: string) {
    this.#files = new ExpiringFiles(join(guardFolder, "blocks"), LASTS_MS);
  }

  /** The reply with what the model is owed, and what the user is to be told now. It never lifts a block. */
  carry(event: HookEvent, payload: HookPayload, reply: HookReply): { reply: HookReply; forUser?: string } {
    const { conversation, isFromExtension, call } = payload;
    if (!isFromExtension || !conversation) return { reply };
    const keep = (block: Block) => attempt(() => this.#files.put(conversation, block));
    if (reply.cancel) {
      if (reply.errorMessage && !LEGACY_TOOLS.some((tool) => tool === call?.tool))
        keep({ reason: reply.errorMessage, heard: [] });
      return { reply };
    }

    const block = this.#files.get(conversation);
    if (!block) return { reply };
    // That engine passes on only what a tool's hook adds, so the reason stays until one has.
    if (event === "PreToolUse" && block.heard.length > 0)
      return { reply: this.#files.take(conversation) ? withReason(reply, block) : reply };
    if (!TURN_EDGES.includes(event) || block.heard.includes(event)) return { reply };
    keep({ ...block, heard: [...block.heard, event] });
    if (event === "UserPromptSubmit") return { reply: withReason(reply, block) };
    return { reply, forUser: event === "TaskCancel" && block.heard.length === 0 ? block.reason : undefined };
  }
}

function withReason(reply: HookReply, { reason }: Block): HookReply {
  const note = `[crew guard] Your last turn was ended by a block, of which the editor showed only "Aborted". Tell the user why, and do not repeat what was blocked. ${reason}`;
  return { ...reply, contextModification: [note, reply.contextModification].filter(Boolean).join("\n\n") };
}
