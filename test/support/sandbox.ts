import { test } from "vitest";
import { sandboxObstacle, systemProgram } from "../../src/sandbox/availability.ts";

export const HAS_SANDBOX = !sandboxObstacle(process.env, false);

/** What a read-only child is told when it tries to write, on this machine under the default settings. */
export const READ_ONLY_REFUSAL = HAS_SANDBOX ? "Blocked by the crew sandbox" : "read-only-shell";

/** `test` for a file that needs the sandbox. With CI set, its tests fail where they would skip. */
export function withSandbox() {
  const noCurl = systemProgram("curl", process.env)
    ? undefined
    : { cause: "curl is not on the PATH", fix: "Install it." };
  const obstacle = process.env.CI ? undefined : (sandboxObstacle(process.env, true) ?? noCurl);
  if (obstacle) process.stderr.write(`\nSKIPPED: the sandbox's tests, because ${obstacle.cause}. ${obstacle.fix}\n`);
  return test.skipIf(obstacle);
}
