import type { Model } from "../ledger/run.ts";
import type { Effort } from "../settings/effort-levels.ts";
import type { Limits, Settings } from "../settings/schema.ts";
import type { OpenProject } from "./project.ts";

/** What the user chose for one launch. It outranks their files and variables. */
export interface Choices extends Partial<Model> {
  effort?: Effort;
  limits?: Partial<Limits>;
}

export function settingsUnder(project: OpenProject, { limits = {}, providerId, modelId }: Choices): Settings {
  const settings = project.settings();
  const { conversation, defaults } = settings;
  return {
    ...settings,
    conversation: {
      ...conversation,
      maxCost: Math.max(conversation.maxCost, limits.maxCost ?? 0),
      maxTokens: Math.max(conversation.maxTokens, limits.maxTokens ?? 0),
    },
    defaults: {
      ...defaults,
      providerId: providerId ?? defaults.providerId,
      modelId: modelId ?? (providerId ? undefined : defaults.modelId),
    },
  };
}
