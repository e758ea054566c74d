import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";

/** The folder that Cline would take for the workspace: the git root, or else the present folder. */
export function currentWorkspace(): string {
  const { status, stdout } = spawnSync("git", ["rev-parse", "--show-toplevel"], { encoding: "utf8" });
  return realpathSync(status === 0 ? stdout.replace(/\r?\n$/, "") : process.cwd());
}
