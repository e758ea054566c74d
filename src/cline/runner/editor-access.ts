import type { Turn } from "../../crew/child/runner.ts";
import { editorCredentials } from "../files/editor-provider.ts";
import { providerEntry } from "../files/model-window.ts";
import type { Sdk } from "./backend.ts";
import type { ThreadOptions } from "./thread-protocol.ts";

export type Credentials = { apiKey?: string; baseUrl?: string };

/** The key and the address with which the extension would reach the turn's provider now. Nothing outside the extension. */
export async function editorAccess(sdk: Sdk, turn: Turn, files: ThreadOptions): Promise<Credentials> {
  // A remote hub has providers of its own, and is sent no key.
  if (!turn.inExtension || !files.editorFiles || turn.backend === "remote") return {};
  const { providerId } = turn.model;
  // Only making one copies a provider from the extension's files, and this one may be newer than the SDK's start.
  if (Object.keys(providerEntry(files.providersFile, providerId)).length === 0) new sdk.ProviderSettingsManager();
  const { apiKey, baseUrl } = editorCredentials(files.editorFiles, providerId);
  const usualUrl = baseUrl && (await sdk.Llms.getProvider(providerId))?.baseUrl;
  return { ...(apiKey && { apiKey }), ...(baseUrl && { baseUrl: withUsualPath(baseUrl, usualUrl) }) };
}

/** The extension lets its user leave out a path such as `/v1`. */
function withUsualPath(given: string, usual = ""): string {
  const url = URL.parse(given);
  const path = URL.parse(usual)?.pathname ?? "/";
  return url?.pathname === "/" && path !== "/" ? new URL(path, url).href.replace(/\/$/, "") : given;
}
