import type { Model } from "../../ledger/run.ts";
import type { RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import type { ModelCatalog, Prices } from "./catalog.ts";
import { modelName } from "./choice.ts";

export interface TokenCounts {
  /** Cached tokens included. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** The user's own price: under `provider/model`, or else under the model's id. */
export function pricesInSettings({ prices }: Pick<Settings, "prices">, model: Model): Prices | undefined {
  const key = [modelName(model), model.modelId].find((name) => Object.hasOwn(prices, name));
  return key ? prices[key] : undefined;
}

/** In US dollars. Cached tokens without a price of their own cost as much as other input. */
export function costAt(prices: Prices, { input, output, cacheRead = 0, cacheWrite = 0 }: TokenCounts): number {
  const fresh = Math.max(0, input - cacheRead - cacheWrite) * prices.input;
  const cached = cacheRead * (prices.cacheRead ?? prices.input) + cacheWrite * (prices.cacheWrite ?? prices.input);
  return (fresh + cached + output * (prices.output ?? 0)) / 1e6;
}

/** Whether a person set a cost cap over the run, other than on one of its ancestors. */
export function hasCostCap({ limits }: Pick<RunSpec, "limits">, { costCapChosen }: Settings): boolean {
  return limits.maxCost !== undefined || costCapChosen.limits || costCapChosen.conversation;
}

/** What someone who set a cost cap should know of these models before anything is spent. */
export async function priceNotes(models: Model[], settings: Settings, catalog: ModelCatalog): Promise<string[]> {
  const notes = models.map(async (model) => {
    const provider = pricesInSettings(settings, model) ? undefined : await catalog.load(model.providerId);
    if (!provider) return [];
    const name = modelName(model);
    if (!provider.models.find(({ id }) => id === model.modelId)?.prices)
      return `maxCost cannot be enforced: ${name} has no known price, so only a cost that its provider reports will count. Give one under prices: in crew.yaml, or limit tokens.`;
    return provider.isSubscription
      ? `${name} is paid for by a subscription, so the cost cap that you set counts its list price.`
      : [];
  });
  return [...new Set((await Promise.all(notes)).flat())];
}
