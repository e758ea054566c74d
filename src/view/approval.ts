import type { Request } from "../ledger/run.ts";

/** What follows a run's name where it waits for approval. `command` is what the user types before `approve`. */
export function describeApproval({ id, text, gate }: Request, command: string): string {
  const answers = `${command} approve ${id}, or ${command} deny ${id}${gate?.sendsBackTo ? ' "what to change"' : ""}`;
  if (!gate) return `asks to run ${text}\n  ${answers}`;
  // A model wrote most of it, so it is marked off from the crew's own lines.
  return `waits for you at ${gate.step}:\n${text.replace(/^/gm, "  | ")}\n  ${answers}`;
}
