import { dirname, join } from "node:path";
import type { Model } from "../ledger/run.ts";
import { readJsonFile } from "../text/json-file.ts";
import type { Sdk } from "./backend.ts";

/** Where Cline is told only a model's whole window, it leaves a tenth for the reply. */
const INPUT_SHARE = 0.9;

interface Sizes {
  contextWindow?: unknown;
  maxInputTokens?: unknown;
}

type ByProvider<T> = { providers?: Record<string, T | undefined> } | undefined;

/** The input limit that the user gave Cline: for the provider, or for the model in `models.json` beside that file. */
export function windowInSettings(providersFile: string, { providerId, modelId }: Model): number | undefined {
  const providers = readJsonFile(providersFile) as ByProvider<{ settings?: Sizes }>;
  const models = readJsonFile(join(dirname(providersFile), "models.json")) as ByProvider<{
    models?: Record<string, Sizes>;
  }>;
  return (
    positive(providers?.providers?.[providerId]?.settings?.contextWindow) ??
    inputLimit(models?.providers?.[providerId]?.models?.[modelId])
  );
}

export async function windowInCatalog(sdk: Sdk, { providerId, modelId }: Model): Promise<number | undefined> {
  const models = await sdk.Llms.getModelsForProvider(providerId).catch(() => undefined);
  return inputLimit(models?.[modelId]);
}

export function inputLimit(sizes?: Sizes): number | undefined {
  const [whole, input] = [positive(sizes?.contextWindow), positive(sizes?.maxInputTokens)];
  return input ? Math.min(input, whole ?? input) : whole && Math.floor(whole * INPUT_SHARE);
}

function positive(value: unknown): number | undefined {
  return typeof value === "number" && value >= 1 ? Math.floor(value) : undefined;
}
