import { statSync } from "node:fs";
import { resolve } from "node:path";
import { checkMayStart, narrowed } from "../catalog/access.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Model } from "../ledger/run.ts";
import type { FallbackModel, Limits, Settings } from "../settings/schema.ts";
import { askedLimits, loweredLimits } from "./budget.ts";
import type { Caller } from "./caller.ts";
import { chooseFallbacks, chooseModel, type Providers } from "./model-choice.ts";
import type { RunSpec } from "./spec.ts";

export interface StartInput extends Partial<Model>, Partial<Limits> {
  task: string;
  label?: string;
  preset?: string;
  instructions?: string;
  workingDirectory?: string;
  notifyParent?: boolean;
  fallbackModels?: FallbackModel[];
  outputSchema?: Record<string, unknown>;
  context?: "fresh" | "fork";
}

export interface LaunchContext {
  caller: Caller;
  /** The specs of the calling child and its ancestors, nearest first. Empty for the conversation itself. */
  ancestors: RunSpec[];
  cwd: string;
  settings: Settings;
  catalog: Catalog;
  providers: Providers;
}

/** Settles everything about a new child, or throws before anything is spent. */
export function planLaunch(
  input: StartInput,
  context: LaunchContext,
): { spec: RunSpec; model: Model; notes: string[] } {
  const { caller, ancestors, settings, catalog, providers } = context;
  const [parent] = ancestors;
  const { entry: preset, skipped } = catalog.presets.find(input.preset ?? settings.defaults.preset);
  if (parent) checkMayStart(preset.name, parent.access);

  const base = parent?.cwd ?? resolve(context.cwd, settings.defaults.cwd ?? ".");
  const cwd = resolve(base, input.workingDirectory ?? preset.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`The working directory ${cwd} is not a folder.`);

  const sources = { call: input, preset, settings, parent: caller.model, providers };
  const choice = chooseModel(sources);
  const spare = chooseFallbacks(
    input.fallbackModels ?? preset.fallbackModels ?? settings.fallbackModels,
    choice.model,
    sources,
  );
  const access = parent ? narrowed(preset.access, parent.access) : preset.access;
  const limits = { ...askedLimits(preset.limits), ...askedLimits(input) };
  return {
    model: choice.model,
    notes: [...skipped, ...choice.notes, ...spare.notes, ...loweredLimits(limits, settings)],
    spec: {
      preset: preset.name,
      role: [preset.body, input.instructions].filter(Boolean).join("\n\n"),
      cwd,
      access: { ...access, subagents: access.subagents && ancestors.length + 1 < settings.maxDepth },
      planMode: caller.planMode,
      limits,
      fallbacks: spare.fallbacks,
      outputSchema: input.outputSchema,
    },
  };
}
