import { withoutProviderKeys } from "../cline/files/provider-keys.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { ProjectSandbox, SandboxedRun } from "../crew/sandboxing.ts";
import { sandboxObstacle } from "../sandbox/availability.ts";
import type { ShellOptions } from "../shell/shell.ts";
import type { ProjectOptions } from "./project-options.ts";

/** Present once a command has run in a sandbox. */
let releaseSandboxes: ((runId: string) => void) | undefined;

/** Nothing of the sandbox is loaded until a call needs it. */
export function openSandbox(project: ProjectOptions): ProjectSandbox {
  const confine = async (run: SandboxedRun, isReadOnly: boolean, call: string, worktree?: ShellOptions["worktree"]) =>
    (await import("./confinement.ts")).confinementOf(project, run, { isReadOnly, call, worktree });
  return {
    obstacle: (hasHosts) => sandboxObstacle(project.env, hasHosts),
    shell: (run, isReadOnly) => ({
      async run(command, options) {
        const { runSandboxed } = await import("../sandbox/sandboxed-shell.ts");
        ({ releaseSandboxes } = await import("../sandbox/pool.ts"));
        const env = withoutProviderKeys(options.env, project.paths);
        return runSandboxed(command, { ...options, env }, await confine(run, isReadOnly, command, options.worktree));
      },
    }),
    async refusal(run, { name, input }) {
      const requests = requestsOf(name, input).filter(({ kind }) => kind !== "run" && kind !== "read");
      if (requests.length === 0) return undefined;
      const { toolRefusal } = await import("../sandbox/tool-calls.ts");
      return toolRefusal(requests, run.spec.cwd, await confine(run, false, name));
    },
    withoutProviderKeys: (env) => withoutProviderKeys(env, project.paths),
    release: (runId) => releaseSandboxes?.(runId),
  };
}
