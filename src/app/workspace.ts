import { realpathSync } from "node:fs";
import type { Environment } from "../system/environment.ts";
import { Git } from "../system/git.ts";

/** The folder that Cline would take for the workspace: the git root, or else `cwd` itself. */
export function workspaceAt(cwd: string, env: Environment): string {
  const { status, stdout } = Git.asUser(cwd, env).runSync(["rev-parse", "--show-toplevel"]);
  return realpathSync(status === 0 ? stdout.replace(/\r?\n$/, "") : cwd);
}
