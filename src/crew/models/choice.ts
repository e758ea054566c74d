import type { Preset } from "../../catalog/definitions.ts";
import type { Model, ParentModel } from "../../ledger/run.ts";
import type { Effort } from "../../settings/effort-levels.ts";
import type { FallbackModel, Settings } from "../../settings/schema.ts";
import { clip } from "../../text/clip.ts";
import { resolveModel } from "./aliases.ts";
import type { ModelCatalog } from "./catalog.ts";

const LAST_RESORT: Model = { providerId: "cline", modelId: "anthropic/claude-sonnet-4.6" };

export interface Provider {
  /** The model last chosen there. */
  modelId?: string;
  /** The effort last chosen there. */
  effort?: Effort;
  /** Whether it is another agent program, which runs tools of its own where no hook sees them. */
  runsOwnTools?: boolean;
}

/** The providers that the user has set up. */
export type Providers = ReadonlyMap<string, Provider>;

export interface ModelSources {
  call: Partial<Model>;
  preset: Preset;
  settings: Settings;
  parent?: ParentModel;
  providers: Providers;
  /** Loaded only for a preset that names its model by an alias. */
  models: ModelCatalog;
}

/** Of a workflow that only runs commands. */
export const NO_MODEL = { providerId: "none", modelId: "none" };

export function modelName({ providerId, modelId }: Model): string {
  return providerId === NO_MODEL.providerId ? "no model" : `${providerId}/${modelId}`;
}

/** The call, then the preset, then the environment, then the parent's model, then the documented default. */
export async function chooseModel(sources: ModelSources): Promise<{ model: Model; notes: string[] }> {
  const { call, preset, settings, parent, providers } = sources;
  if (call.providerId && !isSetUp(call.providerId, sources)) {
    const known = [...providers.keys()].join(", ") || "none";
    throw new Error(`The provider "${call.providerId}" is not set up (set up: ${known}). Leave out providerId.`);
  }
  const wanted = presetModelApplies(sources);
  const obstacle = wanted ? obstacleTo(preset.providerId, sources, preset.source === "global") : undefined;
  const missing = obstacle !== undefined;
  const ranked: Partial<Model>[] = [call, wanted && !missing ? preset : {}, settings.defaults, parent ?? {}];

  const providerId = ranked.find((source) => source.providerId)?.providerId ?? LAST_RESORT.providerId;
  // A model id means nothing under another provider than its own.
  const modelId = [...ranked, LAST_RESORT, { providerId, ...providers.get(providerId) }].find(
    (source) => source.modelId && (source.providerId ?? providerId) === providerId,
  )?.modelId;
  if (!modelId) throw new Error(`No model is known for the provider "${providerId}". Give a modelId.`);

  const isSettled = call.modelId ?? preset.modelId;
  const hints = isSettled ? [] : (preset.modelHints ?? []).filter((hint) => !/^(inherit|default|auto)$/i.test(hint));
  const hinted = hints.length > 0 ? await modelForHints(hints, { providerId, modelId }, sources) : undefined;
  const model = { providerId, modelId: hinted?.modelId ?? modelId };
  const substitute = parent && modelName(parent) === modelName(model) ? "the parent's model" : modelName(model);
  const note = `${preset.name} names the provider "${preset.providerId}", which ${obstacle}, so it uses ${substitute}.`;
  const notes = missing && !call.providerId ? [note] : [];
  if (hinted) {
    const asked = `${preset.name} asks for the model "${clip(hints.join(", "), 150)}"`;
    notes.push(`${asked}${hinted.obstacle ? `, but ${hinted.obstacle}` : ""}, so it uses ${substitute}.`);
  }
  if (providers.get(providerId)?.runsOwnTools)
    notes.push(`${providerId} runs its own tools, so allowlists and approvals do not bind it.`);
  return { model, notes };
}

/** What a `model:` that was written for another tool means on the provider that the child uses anyway. */
async function modelForHints(
  hints: readonly string[],
  usual: Model,
  { preset, settings, models }: ModelSources,
): Promise<{ modelId?: string; obstacle?: string }> {
  if (settings.models === "inherit") return { obstacle: "the settings say to inherit" };
  if (/\bfree\b/.test(usual.modelId)) return { obstacle: "that could cost money where this model is free" };
  const ids = (await models.load(usual.providerId))?.models.map(({ id }) => id);
  const modelId = resolveModel(hints, usual, ids ?? [], preset.providerId === usual.providerId);
  if (modelId) return { modelId };
  return { obstacle: ids ? `no such model is known on ${usual.providerId}` : "Cline's model catalog did not load" };
}

export function chooseFallbacks(wanted: readonly FallbackModel[], first: Model, sources: ModelSources) {
  const all = wanted.map((model) => (typeof model === "string" ? { ...first, modelId: model } : model));
  const obstacle = ({ providerId }: Model) =>
    providerId === first.providerId ? undefined : obstacleTo(providerId, sources, false);
  return {
    fallbacks: all.filter((model) => !obstacle(model)),
    notes: all
      .filter(obstacle)
      .map((model) => `The fallback ${modelName(model)} is skipped: its provider ${obstacle(model)}.`),
  };
}

/** A provider with tools of its own escapes every allowlist, so a repository or a fallback may not bring one in. */
function obstacleTo(providerId: string | undefined, sources: ModelSources, isUsersChoice: boolean): string | undefined {
  if (providerId === undefined || providerId === sources.parent?.providerId) return undefined;
  const provider = sources.providers.get(providerId);
  if (!provider) return "is not set up";
  return provider.runsOwnTools && !isUsersChoice ? "runs its own tools" : undefined;
}

function isSetUp(providerId: string, { providers, parent }: ModelSources): boolean {
  return providers.has(providerId) || parent?.providerId === providerId;
}

/** Nobody chose the bundled presets' models, so they apply only where a bill from that provider is no surprise. */
function presetModelApplies({ preset, settings, parent }: ModelSources): boolean {
  if (preset.source !== "bundled") return true;
  const { providerId, modelId } = settings.defaults;
  const alreadyPaying = parent?.paid === true && parent.providerId === preset.providerId;
  return settings.models === "presets" && !providerId && !modelId && alreadyPaying;
}
