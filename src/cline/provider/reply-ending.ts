import type { AgentMessage, AgentModelFinishReason } from "@cline/shared";
import { oneLine } from "../../text/clip.ts";

/** The providers' words. Cline knows only some of the natural ends, and takes Anthropic's pause for one. */
const NATURAL = /^(stop|stop_sequence|end_turn|completed?|eos|eos_token|tool_calls?|tool_use|function_call)$/i;
const PAUSE = /^(pause_turn|compaction)$/;
const OUTPUT_LIMIT = /^(length|max_tokens|max_output_tokens|continuation)$/i;

export type ReplyEnding =
  /** Its calls are to run. Without any, it is the final reply. */
  | { kind: "whole" }
  | { kind: "paused" }
  /** Cline asks for a shorter one a few times, and then fails. */
  | { kind: "too long" }
  /** Only a part of it came, or none. */
  | { kind: "lost" }
  | { kind: "refused"; cause: string };

/** `stopReason` is the provider's own word, which is known only where we see the traffic. */
export function endingOf(reply: AgentMessage, finishReason: AgentModelFinishReason, stopReason?: string): ReplyEnding {
  const hasCalls = reply.content.some(({ type }) => type === "tool-call");
  const named = stopReason ? ` (stop reason: ${oneLine(stopReason, 80)})` : "";
  if (finishReason === "content-filter")
    return { kind: "refused", cause: `The model refused, or the provider's content filter stopped its reply${named}.` };
  if (!stopReason) {
    if (finishReason === "error" || (finishReason === "unknown" && !hasCalls)) return { kind: "lost" };
    return { kind: finishReason === "max-tokens" ? "too long" : "whole" };
  }
  if (NATURAL.test(stopReason)) return { kind: finishReason === "error" ? "lost" : "whole" };
  if (PAUSE.test(stopReason)) return { kind: hasCalls ? "whole" : "paused" };
  if (OUTPUT_LIMIT.test(stopReason) && finishReason === "max-tokens") return { kind: "too long" };
  return { kind: "refused", cause: `The provider ended the reply before it was finished${named}.` };
}
