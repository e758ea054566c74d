import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import type { Environment } from "../settings/load.ts";

/** The folder that Cline would take for the workspace: the git root, or else `cwd` itself. */
export function workspaceAt(cwd: string, env: Environment): string {
  const { status, stdout } = spawnSync("git", ["rev-parse", "--show-toplevel"], { cwd, env, encoding: "utf8" });
  return realpathSync(status === 0 ? stdout.replace(/\r?\n$/, "") : cwd);
}
