import type { Environment } from "../../system/environment.ts";
import { readJsonFile } from "../../system/json-file.ts";
import type { Paths } from "./paths.ts";

/** Cline reads these without any entry in its settings, or under another name than the provider's. */
const USUAL = ["ANTHROPIC", "OPENAI", "OPENROUTER", "CLINE", "GEMINI", "GOOGLE", "AI_GATEWAY"];
/** A shorter value is a placeholder for a local server, and other variables may have it by chance. */
const SHORTEST_KEY = 8;

type Entry = { settings?: { apiKey?: string; auth?: Record<string, unknown> } };

/** `env` without the variables that are named for a provider's key, or that hold a key from Cline's settings. */
export function withoutProviderKeys(env: Environment, paths: Paths): Environment {
  const { providers = {} } = readJsonFile<{ providers?: Record<string, Entry> }>(paths.providers) ?? {};
  const makers = [...USUAL, ...Object.keys(providers).map((id) => id.toUpperCase().replaceAll("-", "_"))];
  const keys = Object.values(providers)
    .flatMap(({ settings: { apiKey, auth } = {} }) => [apiKey, auth?.apiKey, auth?.accessToken, auth?.refreshToken])
    .filter((key): key is string => typeof key === "string" && key.length >= SHORTEST_KEY);
  const isKey = (name: string, value = "") =>
    keys.some((key) => value.includes(key)) ||
    (/(API_KEY|_TOKEN)$/.test(name) && makers.some((maker) => name.startsWith(`${maker}_`)));
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !isKey(name, value)));
}
