import type { Model } from "../ledger/run.ts";
import { accessOf, type RunSpec } from "../ledger/spec.ts";
import type { Obstacle } from "../sandbox/availability.ts";
import type { Settings } from "../settings/schema.ts";
import type { Shell } from "../shell/shell.ts";
import type { Environment } from "../system/environment.ts";
import type { ChildGuard, ToolCall } from "./child/runner.ts";

export interface SandboxedRun {
  runId: string;
  spec: RunSpec;
  settings: Settings;
}

/** The sandbox, as a project offers it. */
export interface ProjectSandbox {
  obstacle(hasHosts: boolean): Obstacle | undefined;
  shell(run: SandboxedRun, isReadOnly: boolean): Shell;
  /** Holds a call of a tool that edits or fetches, which runs outside the sandbox, to the same rules. */
  refusal(run: SandboxedRun, call: ToolCall): Promise<string | undefined>;
  withoutProviderKeys(env: Environment): Environment;
  /** Ends the run's sandboxes, as soon as nothing runs in them. */
  release(runId: string): void;
}

type Shells = { shell: Shell; sandbox: ProjectSandbox };

const REMOTE = { cause: "the backend is remote, so commands run on another machine", fix: "Use a local backend." };

/** Why the sandbox cannot be used under these settings. A read-only shell needs nothing for a list of hosts. */
export function obstacleTo(sandbox: ProjectSandbox, settings: Settings, isReadOnly = false): Obstacle | undefined {
  if (settings.backend === "remote") return REMOTE;
  return sandbox.obstacle(!isReadOnly && settings.sandbox.network !== undefined);
}

/** Throws where the settings demand a sandbox that cannot be had. */
export function requireSandbox(sandbox: ProjectSandbox, settings: Settings): void {
  const obstacle = settings.sandbox.mode === "on" && obstacleTo(sandbox, settings);
  if (obstacle)
    throw new Error(
      `The settings say \`sandbox: on\`, but ${obstacle.cause}. ${obstacle.fix} Or set \`sandbox: auto\` in crew.yaml.`,
    );
}

/** Whether the sandbox is for all that the run does. Ask at each use: a run can become detached. */
export function isSandboxed(sandbox: ProjectSandbox, { spec, settings }: SandboxedRun): boolean {
  const { mode } = settings.sandbox;
  return mode === "on" || (mode === "auto" && spec.detached === true && !obstacleTo(sandbox, settings));
}

/** The Shell for a run's commands, checks, `prepare` and shell steps. */
export function shellOf({ shell, sandbox }: Shells, run: SandboxedRun): Shell {
  requireSandbox(sandbox, run.settings);
  return isSandboxed(sandbox, run) ? sandbox.shell(run, false) : shell;
}

/** Whether a read-only shell may run what cannot be shown to change nothing, because the sandbox sees to that. */
export function hasReadOnlySandbox(sandbox: ProjectSandbox, settings: Settings): boolean {
  return settings.sandbox.mode !== "off" && !obstacleTo(sandbox, settings, true);
}

interface Offer {
  sandbox: ProjectSandbox;
  providers(): ReadonlyMap<string, { runsOwnTools?: boolean }>;
}

/** What applies to a run, and how to get the sandbox where that is less than all. */
export function describeSandbox(project: Offer, spec: RunSpec, settings: Settings, model?: Model): string {
  const { mode, network } = settings.sandbox;
  if (mode === "off") return "off, by the settings. `sandbox: on` in crew.yaml turns it on.";
  if (model && project.providers().get(model.providerId)?.runsOwnTools)
    return `none, because ${model.providerId} runs its own tools. Any other kind of provider can have it.`;
  const isReadOnly = accessOf(spec).readOnlyShell;
  const obstacle = obstacleTo(project.sandbox, settings, isReadOnly);
  if (obstacle) return `none, because ${obstacle.cause}. ${obstacle.fix}`;
  if (isReadOnly) return "on, with read-only files and no network.";
  if (mode === "auto" && !spec.detached)
    return `${spec.kind === "workflow" ? "only for read-only shells" : "not used"}. \`sandbox: on\` in crew.yaml covers every command.`;
  const hosts = network ? "only the hosts in sandbox.network" : "an open network";
  return `on, with writes kept to the ${spec.worktree || spec.branch ? "worktree" : "workspace"}, and ${hosts}.`;
}

/** A run's Shell, for a part that lives as long as the run does. */
export function shellForRun(project: Shells, run: () => SandboxedRun): Shell {
  return { run: async (command, options) => shellOf(project, run()).run(command, options) };
}

/** The guard, and after it the sandbox's rules. Otherwise the editor would write what a command may not. */
export function guardWithSandbox(guard: ChildGuard, sandbox: ProjectSandbox, run: () => SandboxedRun): ChildGuard {
  return {
    ...guard,
    async screen(call, turn) {
      const screening = await guard.screen(call, turn);
      const refusal = !screening.refusal && isSandboxed(sandbox, run()) && (await sandbox.refusal(run(), call));
      return refusal ? { refusal, writes: [], deletes: [] } : screening;
    },
  };
}
