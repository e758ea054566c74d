import { isAbsolute, resolve } from "node:path";
import { checkMayStart, narrowed } from "../../catalog/access.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Preset } from "../../catalog/definitions.ts";
import type { Model } from "../../ledger/run.ts";
import type { RunSpec, StartInput } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import { pathWithin } from "../../system/path-within.ts";
import { isFolder } from "../../system/read-file.ts";
import type { Caller } from "../caller.ts";
import { askedLimits, loweredLimits } from "../limits/budget.ts";
import { chooseFallbacks, chooseModel } from "../models/choice.ts";
import type { Project } from "../project.ts";
import { planChecks } from "../verifying/plan-checks.ts";
import { preloadedSkills } from "./preloaded-skills.ts";

export interface LaunchContext {
  project: Project;
  settings: Settings;
  caller: Caller;
}

export interface Launch {
  spec: RunSpec;
  model: Model;
  notes: string[];
  /** Whether it is to get a worktree of its own. */
  isolate: boolean;
}

/** Settles everything about a new child, or throws before anything is spent. `ancestors` has the nearest first. */
export async function planLaunch(input: StartInput, ancestors: RunSpec[], context: LaunchContext): Promise<Launch> {
  const { project, settings, caller } = context;
  const { catalog, models, parentApp } = project;
  const providers = project.providers();
  const [parent] = ancestors;
  const { entry: preset, skipped } = catalog.presets.find(input.preset ?? settings.defaults.preset);
  if (parent) checkMayStart(preset.name, parent.access);

  const base = parent?.cwd ?? resolve(project.cwd, settings.defaults.cwd ?? ".");
  const cwd = workingFolder(base, onBranch(input.workingDirectory ?? preset.cwd ?? ".", parent));

  const sources = { call: input, preset, settings, parent: caller.model, providers, models };
  const choice = await chooseModel(sources);
  const inExtension = parentApp.isExtension || ancestors.some((spec) => spec.inExtension) || undefined;
  const { providerId } = choice.model;
  if (inExtension && providers.get(providerId)?.runsOwnTools && providerId !== caller.model?.providerId)
    throw new Error(
      `${providerId} runs its own tools, which the extension's auto-approve settings cannot bind. Choose another provider.`,
    );
  const spare = chooseFallbacks(
    input.fallbackModels ?? preset.fallbackModels ?? settings.fallbackModels,
    choice.model,
    sources,
  );
  const unconfined = [choice.model, ...spare.fallbacks].find((model) => providers.get(model.providerId)?.runsOwnTools);
  if (unconfined && settings.sandbox.mode === "on")
    throw new Error(
      `The settings say \`sandbox: on\`, but ${unconfined.providerId} runs its own tools, outside the sandbox. Choose another provider.`,
    );
  const access = parent ? narrowed(preset.access, parent.access) : preset.access;
  const skills = preloadedSkills(preset, parent?.access, catalog);
  const limits = { ...askedLimits(preset.limits), ...askedLimits(input) };
  const commandTimeout = commandTimeoutOf(preset, catalog, settings);
  const depth = ancestors.filter(({ kind }) => kind !== "workflow").length + 1;
  const isolate = (input.isolation ?? preset.isolation) === "worktree";
  if (settings.backend === "remote" && (isolate || input.check))
    throw new Error(`A ${isolate ? "worktree" : "check"} needs the files on this machine, and the backend is remote.`);
  return {
    isolate,
    model: choice.model,
    notes: [
      ...skipped,
      ...skills.notes,
      ...choice.notes,
      ...spare.notes,
      ...loweredLimits({ limits }, settings),
      ...commandTimeout.notes,
      ...(parent && input.detach ? ["detach is ignored: your subagents work in your process, and end with you."] : []),
    ],
    spec: {
      preset: preset.name,
      role: [promptOf(preset, input), skills.text, input.instructions].filter(Boolean).join("\n\n"),
      cwd,
      access: { ...access, subagents: access.subagents && depth < settings.maxDepth },
      planMode: caller.planMode,
      inExtension,
      detached: parent ? parent.detached : input.detach || undefined,
      limits,
      commandTimeoutSeconds: commandTimeout.seconds,
      fallbacks: spare.fallbacks,
      effort: input.effort ?? preset.effort ?? caller.model?.effort,
      outputSchema: input.outputSchema,
      worktree: parent?.worktree,
      check: input.check,
      verify:
        (input.verify ?? preset.verify)
          ? { ...(await planChecks(cwd, base, settings, parent)), isPart: input.isItem }
          : undefined,
      mergedByWorkflow: input.mergedByWorkflow,
      kind: parent?.kind === "workflow" ? "step" : undefined,
    },
  };
}

/** A bundled preset ends with the layout of a report in prose, which would contradict a schema. */
function promptOf({ body, source }: Preset, { outputSchema }: StartInput): string {
  return source === "bundled" && outputSchema ? body.replace(/\s+## Report\s.*/s, "") : body;
}

/** Under `--branch`, a folder of the user's checkout stands for the same folder of the workflow's worktree. */
export function onBranch(folder: string, parent?: RunSpec): string {
  if (!parent?.branch || !parent.worktree || !isAbsolute(folder)) return folder;
  const inside = pathWithin(parent.worktree.repo, folder);
  return inside === undefined ? folder : resolve(parent.worktree.path, inside);
}

export function workingFolder(base: string, path: string): string {
  const cwd = resolve(base, path);
  if (!isFolder(cwd)) throw new Error(`The working directory ${cwd} is not a folder.`);
  return cwd;
}

/** A preset's time for a command wins over that of the settings, but an untrusted project's can only shorten it. */
function commandTimeoutOf(preset: Preset, catalog: Catalog, settings: Settings): { seconds?: number; notes: string[] } {
  const seconds = preset.commandTimeoutSeconds;
  const usual = settings.commandTimeoutSeconds;
  if (!seconds || seconds <= usual || catalog.isTrusted(preset)) return { seconds, notes: [] };
  return { notes: [`${preset.path}: commandTimeoutSeconds is held to ${usual} until \`crew trust\`.`] };
}
