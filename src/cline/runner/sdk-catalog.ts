import type { ProviderModels } from "../../crew/models/catalog.ts";
import { inputLimit } from "../files/model-window.ts";
import type { Sdk } from "./backend.ts";

/** What we need of the SDK's catalog for one provider. It has no models where the SDK does not know the provider. */
export async function modelsInCatalog({ Llms }: Sdk, providerId: string): Promise<ProviderModels> {
  const [provider, models] = await Promise.all([Llms.getProvider(providerId), Llms.getModelsForProvider(providerId)]);
  return {
    isSubscription: provider?.metadata?.usageCostDisplay === "subscription",
    defaultId: provider?.defaultModelId,
    models: Object.entries(models)
      .sort(([, a], [, b]) => (b.releaseDate ?? "").localeCompare(a.releaseDate ?? ""))
      .map(([id, model]) => ({
        id,
        window: inputLimit(model),
        maxOutputTokens: model.maxTokens,
        prices: model.pricing?.input === undefined ? undefined : { ...model.pricing, input: model.pricing.input },
      })),
  };
}
