import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { oneLine } from "../text/clip.ts";

/** Why there can be no sandbox here, and what to do about it. */
export interface Obstacle {
  cause: string;
  fix: string;
}

const TRIAL = "--unshare-user --unshare-pid --unshare-net --ro-bind / / --dev /dev --proc /proc /bin/sh -c :";
const TRIAL_MS = 20_000;
/** The library has its filter for Unix sockets only for these. */
const PROCESSORS = ["x64", "arm64"];

const trials = new Map<string, Obstacle | undefined>();

/** `npx` puts the project's own programs on the PATH, and a builder can write those. */
export function systemProgram(name: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter((at) => isAbsolute(at) && !at.includes("/node_modules/"));
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Nothing where a sandbox can start. `hasHosts` says whether it must keep to a list of hosts. */
export function sandboxObstacle(env: Environment, hasHosts: boolean): Obstacle | undefined {
  if (process.platform !== "linux" || !PROCESSORS.includes(process.arch))
    return { cause: "it needs Linux on x64 or arm64", fix: "Work in WSL 2, a container or a virtual machine." };
  const bwrap = systemProgram("bwrap", env);
  const missing = [!bwrap && "bubblewrap", hasHosts && !systemProgram("socat", env) && "socat"].filter(Boolean);
  if (!bwrap || missing.length > 0) {
    const fix = "Install the packages, as in `sudo apt-get install bubblewrap socat`.";
    return { cause: `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not on the PATH`, fix };
  }
  if (trials.has(bwrap)) return trials.get(bwrap);
  const { status, stderr, error } = spawnSync(bwrap, TRIAL.split(" "), { encoding: "utf8", timeout: TRIAL_MS });
  const obstacle = {
    cause: `bubblewrap cannot start (${oneLine(error?.message ?? (stderr.trim() || `exit code ${status}`), 160)})`,
    fix: "Allow it user namespaces, which AppArmor or a container may forbid.",
  };
  // A trial that could not be made says nothing about the next.
  if (!error) trials.set(bwrap, status === 0 ? undefined : obstacle);
  return status === 0 ? undefined : obstacle;
}
