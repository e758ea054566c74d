import { join } from "node:path";
import { type ShellOptions, type ShellResult, systemShell } from "../shell/shell.ts";
import { type Environment, withGitSettings } from "../system/environment.ts";
import { denialsOf, explain } from "./denials.ts";
import type { Confinement } from "./place.ts";
import { inSandbox } from "./pool.ts";

/** The keys for signing are hidden, and the user's branches may be read-only. */
const GIT_SETTINGS = { "commit.gpgSign": "false", "tag.gpgSign": "false", "gc.auto": "0", "maintenance.auto": "false" };

/** `Shell.run`, in the run's sandbox. The output ends with the reason for each denial. */
export function runSandboxed(command: string, options: ShellOptions, confinement: Confinement): Promise<ShellResult> {
  const { runId, place, policy, onDenial } = confinement;
  options.signal.throwIfAborted();
  return inSandbox(runId, place, policy, async (sandbox) => {
    const env = environmentFor(options.env, confinement);
    const refusedBefore = sandbox.refused.length;
    const result = await sandbox.withShell((start) => systemShell("linux", start).run(command, { ...options, env }));
    const refused = sandbox.refused.slice(refusedBefore);
    const { output, code } = result;
    const { rules } = sandbox;
    const denials = denialsOf({ place, policy, rules, cwd: options.cwd, output, hasFailed: code !== 0, refused });
    if (denials.length === 0) return result;
    for (const denial of denials) onDenial(denial);
    return { ...result, output: `${output.trimEnd()}\n${explain(denials)}`.trimStart() };
  });
}

function environmentFor(env: Environment, { place, policy: { isReadOnly } }: Confinement): Environment {
  return {
    // `uvx` runs nothing unless it can lock this folder.
    UV_TOOL_DIR: join(place.home, ".cache", "uv-tools"),
    ...withGitSettings(env, GIT_SETTINGS),
    // Each sandbox has its own, in memory.
    ...(isReadOnly && { TMPDIR: "/dev/shm", XDG_CACHE_HOME: "/dev/shm/cache", npm_config_cache: "/dev/shm/npm" }),
  };
}
