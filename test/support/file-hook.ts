import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect } from "vitest";

export const BAD = "git reset --hard";
export const ALLOWED = { cancel: false };
export const blocked = (pattern) => ({ cancel: true, errorMessage: expect.stringMatching(pattern) });
/** A hook command that gives this reply. */
export const says = (reply) => `echo '${JSON.stringify(reply)}'`;

export const fromEditor = (toolName, parameters) => ({
  clineVersion: "4.1.13",
  hookName: "PreToolUse",
  taskId: "conv",
  preToolUse: { toolName, parameters },
});

/** Every answer must be one JSON object, with exit code 0. */
export async function answerOf(world, program, args, payload, env = world.env) {
  const child = spawn(program, args, { cwd: world.workspace, env, stdio: ["pipe", "pipe", "ignore"] });
  child.stdin.on("error", () => {}).end(typeof payload === "string" ? payload : JSON.stringify(payload));
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close")]);
  expect(code).toBe(0);
  return JSON.parse(output);
}
