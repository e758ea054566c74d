import { defaultModel } from "../../cline/files/default-model.ts";
import type { Paths } from "../../cline/files/paths.ts";
import type { Model } from "../../ledger/run.ts";

/** A plugin's manifest can limit it to some providers and models, so it is loaded for the one that Cline last used. */
export function usualModel(paths: Paths): Partial<Model> {
  try {
    const { providerId, modelId } = defaultModel(paths, {});
    return { providerId, modelId };
  } catch {
    return {};
  }
}
