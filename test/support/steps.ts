import { call } from "../../src/testing/index.ts";

export const shell = (...commands) => call("run_commands", { commands });
/** A child in a worktree is told after its task. */
export const cwdOf = ({ system, prompts }) =>
  [...[...prompts, system].join("\n").matchAll(/Working directory: (.+) \(/g)].at(-1)[1];
export const findings = (...list) => JSON.stringify({ findings: list });

/** A part for many children: each answers its latest message with `act`'s call, and then with `reply`. */
export const actThenSay = (act, reply) => (request) =>
  request.messages.at(-1).role === "tool" ? (reply?.(request) ?? "Done.") : act(request);
