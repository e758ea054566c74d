import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Provider, Providers } from "../../crew/models/choice.ts";
import { knownEffort } from "../../settings/effort-levels.ts";
import { attempt } from "../../system/attempt.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { effortOf } from "../messages/reasoning.ts";
import { editorProvider } from "./editor-provider.ts";
import type { Paths } from "./paths.ts";

/** Other agent programs. They sign in by themselves, so an entry without credentials is enough. */
const AGENT_PROGRAMS = ["claude-code", "openai-codex-cli", "opencode"];
/** These Cline reaches only with a key or a sign-in, whatever else their entry holds. */
const ACCOUNT_ONLY = ["cline", "cline-pass", "oca", "openai-codex"];

interface ProviderEntry {
  settings?: {
    model?: string;
    reasoning?: { enabled?: boolean; effort?: string };
    apiKey?: string;
    auth?: { accessToken?: string; apiKey?: string };
    baseUrl?: string;
    aws?: object;
    gcp?: object;
    azure?: object;
    sap?: object;
  };
}

export interface Manifest {
  interactive?: boolean;
  status?: string;
  provider?: string;
  model?: string;
}

/** Read directly rather than through the SDK, which takes seconds to load. */
export function readProviders(paths: Paths): Providers {
  const { providers } = readJsonFile<{ providers?: Record<string, ProviderEntry> }>(paths.providers) ?? {};
  const usable = Object.entries(providers ?? {}).filter(([id, { settings = {} }]) => {
    const { apiKey, auth, baseUrl, aws, gcp, azure, sap } = settings;
    if (apiKey || auth?.accessToken || auth?.apiKey || AGENT_PROGRAMS.includes(id)) return true;
    return !ACCOUNT_ONLY.includes(id) && Boolean(baseUrl || aws || gcp || azure || sap);
  });
  const known = new Map<string, Provider>(
    usable.map(([id, { settings }]) => [
      id,
      {
        modelId: settings?.model,
        effort: knownEffort(
          effortOf({ thinking: settings?.reasoning?.enabled, reasoningEffort: settings?.reasoning?.effort }),
        ),
        runsOwnTools: AGENT_PROGRAMS.includes(id),
      },
    ]),
  );
  // The extension's legacy engine writes no entry. The SDK adds one when it starts.
  const { providerId, modelId, isSetUp } = editorProvider(paths) ?? {};
  if (providerId && isSetUp && !known.has(providerId))
    known.set(providerId, { modelId, runsOwnTools: AGENT_PROGRAMS.includes(providerId) });
  return known;
}

export function isAutoApproveOff(paths: Paths): boolean {
  return readJsonFile<{ toolAutoApprove?: boolean }>(paths.globalSettings)?.toolAutoApprove === false;
}

/** Absent until the session's first turn. */
export function readManifest(paths: Paths, sessionId: string): Manifest | undefined {
  return readJsonFile(join(paths.sessions, sessionId, `${sessionId}.json`));
}

/** The conversation as Cline last saved it, as JSON text. */
export function readSavedHistory(paths: Paths, sessionId: string): string | undefined {
  return attempt(() => readFileSync(join(paths.sessions, sessionId, `${sessionId}.messages.json`), "utf8"));
}
