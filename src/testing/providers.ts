/** For each provider that can be pointed at the scripted model: the path of its API, and a model to ask for. */
const PROVIDERS = {
  "openai-compatible": { path: "/v1", model: "scripted" },
  anthropic: { path: "/v1", model: "claude-sonnet-4-5" },
  "openai-native": { path: "/v1", model: "gpt-5.4" },
  "openai-codex": { path: "/v1", model: "gpt-5.4" },
  gemini: { path: "/v1beta", model: "gemini-3.1-pro-preview" },
  cline: { path: "/api/v1", model: "anthropic/claude-sonnet-4.5" },
  lmstudio: { path: "/v1", model: "scripted" },
  ollama: { path: "", model: "scripted" },
};
const YEAR_MS = 365 * 24 * 3_600_000;

export type ScriptedProvider = keyof typeof PROVIDERS;

export interface ProviderChoice {
  /** Absent: `openai-compatible`. */
  provider?: ScriptedProvider;
  /** Absent: a usual model of that provider. */
  model?: string;
}

/** The entry for `setProviders` that points a provider at the scripted model at `origin`. */
export function providerSettings(origin: string, provider: ScriptedProvider, model?: string): object {
  if (!Object.hasOwn(PROVIDERS, provider))
    throw new Error(`The scripted model cannot play "${provider}". Choose from ${Object.keys(PROVIDERS).join(", ")}.`);
  const settings = { model: model ?? PROVIDERS[provider].model, baseUrl: origin + PROVIDERS[provider].path };
  if (provider === "openai-compatible") return { apiKey: "key", ...settings };
  return { ...credentials(provider), ...settings, modelCatalog: { loadLatestOnInit: false, url: `${origin}/catalog` } };
}

function credentials(provider: ScriptedProvider): object {
  if (provider === "ollama") return {};
  if (provider !== "cline" && provider !== "openai-codex") return { apiKey: "key" };
  // Codex would renew an expired sign-in at its real host.
  const accessToken = provider === "cline" ? "workos:token" : "token";
  return { auth: { accessToken, refreshToken: "refresh", expiresAt: Date.now() + YEAR_MS, accountId: "account" } };
}
