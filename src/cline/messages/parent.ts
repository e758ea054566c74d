import type { AgentMessage, AgentToolContext } from "@cline/shared";
import type { ModelCaller } from "../../crew/caller.ts";
import type { ParentModel } from "../../ledger/run.ts";
import { knownEffort } from "../../settings/effort-levels.ts";
import type { Manifest } from "../files/user-files.ts";
import { forkOf, messageText, toSavedMessage } from "./history.ts";
import { PARENT_EFFORT } from "./reasoning.ts";

const USER_INPUT = /^<user_input mode="(\w+)">(\[crew\])?/;

/** The parent, as far as a tool's call shows it. */
export function callerOf(
  conversation: string,
  input: unknown,
  context: AgentToolContext,
  manifest?: Manifest,
): ModelCaller {
  const messages = context.snapshot?.messages ?? [];
  const model = modelOf(messages, manifest);
  const effort = knownEffort((input as Record<string, unknown> | null | undefined)?.[PARENT_EFFORT]);
  return {
    conversation,
    model: model && { ...model, effort },
    planMode: isPlanMode(messages),
    receipt: context.toolCallId ?? "",
    history: () => forkOf(messages.map(toSavedMessage)),
    signal: context.signal,
  };
}

function modelOf(messages: readonly AgentMessage[], manifest?: Manifest): ParentModel | undefined {
  const reply = messages.findLast(({ modelInfo }) => modelInfo);
  const providerId = reply?.modelInfo?.provider ?? manifest?.provider;
  const modelId = reply?.modelInfo?.id ?? manifest?.model;
  if (!providerId || !modelId) return undefined;
  // Cline's free models can report the market's cost, which the user does not pay.
  return { providerId, modelId, paid: (reply?.metrics?.cost ?? 0) > 0 && !/\bfree\b/.test(modelId) };
}

/** Our own steers are stamped with a mode too. They may show a switch to plan mode, but never end it. */
function isPlanMode(messages: readonly AgentMessage[]): boolean {
  for (const message of messages.toReversed()) {
    const [, mode, ours] = (message.role === "user" && USER_INPUT.exec(messageText(message))) || [];
    if (mode === "plan") return true;
    if (mode && !ours) return false;
  }
  return false;
}
