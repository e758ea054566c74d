import { join, resolve } from "node:path";
import type { SandboxedRun } from "../crew/sandboxing.ts";
import { isWithin, real } from "../guard/paths.ts";
import { redact } from "../guard/redact.ts";
import type { Confinement, SandboxPlace } from "../sandbox/place.ts";
import type { ShellOptions } from "../shell/shell.ts";
import { oneLine } from "../text/clip.ts";
import { openGuard } from "./open-guard.ts";
import type { ProjectOptions } from "./project-options.ts";

interface Use {
  isReadOnly: boolean;
  /** The command or the tool, for the guard's log, into which the denials go. */
  call: string;
  /** Absent: the run's own. */
  worktree?: ShellOptions["worktree"];
}

/** Where one call of a run may work, by the settings and by Cline's folders. */
export async function confinementOf(
  project: ProjectOptions,
  { runId, spec, settings }: SandboxedRun,
  { isReadOnly, call, worktree = spec.worktree }: Use,
): Promise<Confinement> {
  const { paths, env, workspace, cwd } = project;
  const guard = openGuard("subagent", project);
  const context = guard.context(await guard.policy(), cwd, worktree);
  // The user's own variable may name a folder elsewhere. A model's or a preset's choice of one earns nothing.
  const base = real(resolve(cwd, settings.defaults.cwd ?? "."));
  const inData = (...names: string[]) => names.map((name) => join(paths.data, name));
  const place: SandboxPlace = {
    roots: [context.workspace, ...(worktree || isWithin(base, context.workspace) ? [] : [base])],
    origins: worktree ? [...new Set([worktree.repo, worktree.origin ?? workspace].map(real))] : [],
    home: context.home,
    env,
    guarded: [...context.guarded, paths.toolHomes.cline, paths.data],
    keys: {
      // The whole folder, because Cline replaces the file of providers, and a mount on that would be lost.
      hidden: [paths.settings, paths.providers, ...inData("secrets.json", "locks")],
      shown: inData("settings/skills"),
    },
    worktrees: real(paths.worktrees),
    sandboxes: real(paths.sandboxes),
  };
  const write = settings.sandbox.write.map((path) =>
    resolve(
      workspace,
      path.replace(/^(~|\$HOME)(?=\/|$)/, () => paths.home),
    ),
  );
  return {
    runId,
    place,
    policy: { isReadOnly, write, hosts: settings.sandbox.network },
    onDenial: ({ rule, subject, remedy }) =>
      guard.record(runId, { kind: "deny", rule, text: `${subject}, in: ${oneLine(redact(call), 120)}. ${remedy}` }),
  };
}
