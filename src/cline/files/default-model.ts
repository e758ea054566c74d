import type { ModelCatalog } from "../../crew/models/catalog.ts";
import type { Model, ParentModel } from "../../ledger/run.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { editorProvider } from "./editor-provider.ts";
import type { Paths } from "./paths.ts";
import { readProviders } from "./user-files.ts";

const HOW_TO_GET_ONE = [
  "Run `cline auth` to sign in or to add an API key (Cline itself: `npm install -g cline`).",
  "In CI: `cline auth --provider ID --apikey KEY --modelid MODEL`.",
].join("\n");

/** The model for work that has no parent model: the one asked for, else the one that Cline last used. */
export function defaultModel(paths: Paths, asked: Partial<Model>): ParentModel {
  const providers = readProviders(paths);
  const { lastUsedProvider = "" } = (readJsonFile(paths.providers) ?? {}) as { lastUsedProvider?: string };
  const known = [...providers.keys()];
  // Never one among several, because that would be a bill that nobody chose.
  const only = known.length === 1 ? known[0] : undefined;
  const usual = [lastUsedProvider, editorProvider(paths)?.providerId, only].find((id) => id && providers.has(id));
  const providerId = asked.providerId ?? usual;
  if (known.length === 0) throw new Error(`No Cline provider is set up in ${paths.providers}.\n${HOW_TO_GET_ONE}`);
  if (!providerId) throw new Error(`Choose a provider with --provider. These are set up: ${known.join(", ")}.`);
  if (!providers.has(providerId))
    throw new Error(`The provider "${providerId}" is not set up (set up: ${known.join(", ")}).\n${HOW_TO_GET_ONE}`);
  const modelId = asked.modelId ?? providers.get(providerId)?.modelId;
  if (!modelId) throw new Error(`No model is chosen for the provider "${providerId}". Give one with --model.`);
  return { providerId, modelId, paid: false, effort: providers.get(providerId)?.effort };
}

/** The same for work that the extension asks for: the one asked for, else the one that is chosen there now. */
export async function modelInEditor(paths: Paths, asked: Partial<Model>, models: ModelCatalog): Promise<ParentModel> {
  const chosen = editorProvider(paths);
  if (!chosen || (asked.providerId ?? chosen.providerId) !== chosen.providerId) return defaultModel(paths, asked);
  const { providerId } = chosen;
  const provider = readProviders(paths).get(providerId);
  if (!provider)
    throw new Error(
      `Subagents cannot use "${providerId}", the provider that is chosen in the editor, because Cline has saved no key or sign-in for it. The user can choose another there.`,
    );
  const modelId = asked.modelId ?? chosen.modelId ?? provider.modelId ?? (await models.load(providerId))?.defaultId;
  if (!modelId) throw new Error(`No model is chosen for "${providerId}". The user can choose one in Cline's settings.`);
  return { providerId, modelId, paid: false, effort: provider.effort };
}
