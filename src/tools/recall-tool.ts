import type { Message } from "../context/messages.ts";
import { recall } from "../context/recall.ts";
import type { Handlers } from "./context.ts";

export const recallTool: Handlers<"recall_output"> = {
  recall_output: (input, { transcript }) => recall((transcript?.() ?? []) as Message[], input),
};
