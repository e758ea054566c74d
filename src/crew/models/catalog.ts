/** US dollars for a million tokens. */
export interface Prices {
  input: number;
  output?: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export interface CatalogModel {
  id: string;
  /** How many tokens a request may hold. */
  window?: number;
  /** The most tokens that a reply can have. */
  maxOutputTokens?: number;
  /** Absent where the price is unknown. A free model has zeros. */
  prices?: Prices;
}

export interface ProviderModels {
  /** Whether the user pays a flat fee, so that the prices are only list prices. */
  isSubscription: boolean;
  /** The model for a user who has chosen none. */
  defaultId?: string;
  /** Newest first. */
  models: CatalogModel[];
}

/** What the engine knows of each provider's models. */
export interface ModelCatalog {
  /** At once, however old. Nothing where the provider was never loaded. */
  saved(providerId: string): ProviderModels | undefined;
  /** Takes seconds where no recent copy is saved. Never rejects: nothing where the catalog cannot be had. */
  load(providerId: string): Promise<ProviderModels | undefined>;
}
