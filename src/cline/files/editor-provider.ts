import { readJsonFile } from "../../system/json-file.ts";
import type { Paths } from "./paths.ts";

export type EditorFiles = Pick<Paths, "globalState" | "secrets">;
type Fields = Record<string, unknown>;

/** The providers that the SDK knows by another id than the extension. */
const SDK_IDS: Record<string, string> = { openai: "openai-compatible", nousresearch: "nousResearch" };
/** The extension names a provider's fields after it, as in `openRouterApiKey`. These are the exceptions. */
const ODD_FIELDS: Record<string, string> = {
  anthropicApiKey: "apiKey",
  bedrockApiKey: "awsBedrockApiKey",
  asksageBaseUrl: "asksageApiUrl",
};
/** These have a field of their own for the model. The others share one. */
const OWN_MODEL =
  "openrouter openai ollama lmstudio cline cline-pass litellm requesty together fireworks groq baseten huggingface huawei-cloud-maas oca aihubmix hicap nousresearch vercel-ai-gateway".split(
    " ",
  );
/** The secret that holds each sign-in. The SDK copies it to `providers.json`, and renews it there. */
const SIGN_INS: Record<string, string> = {
  cline: "cline:clineAccountId",
  "cline-pass": "cline:clineAccountId",
  "openai-codex": "openai-codex-oauth-credentials",
  oca: "ocaRefreshToken",
};
const NEED_NO_KEY = ["ollama", "lmstudio", "bedrock", "vertex", "sapaicore", "claude-code"];

export interface EditorProvider {
  providerId: string;
  /** Absent where the user has left it at the provider's default. */
  modelId?: string;
  /** Whether the extension's own files hold what it takes to reach it. */
  isSetUp: boolean;
}

/** What the user has chosen in the extension, for the mode that it is in. Neither engine puts that in `providers.json`. */
export function editorProvider(files: EditorFiles): EditorProvider | undefined {
  const state = readJsonFile<Fields>(files.globalState) ?? {};
  const mode = state.mode === "plan" && state.planModeApiProvider ? "plan" : "act";
  const chosen = field(state, `${mode}ModeApiProvider`);
  if (!chosen) return undefined;
  const name = editorId(chosen);
  const providerId = SDK_IDS[name] ?? chosen;
  const { apiKey, baseUrl } = editorCredentials(files, providerId);
  const signIn = SIGN_INS[name] && field(readJsonFile<Fields>(files.secrets) ?? {}, SIGN_INS[name]);
  return {
    providerId,
    modelId:
      field(state, `${mode}Mode${OWN_MODEL.includes(name) ? name : "Api"}ModelId`) ??
      field(state, `${mode}Mode${name}ModelId`),
    isSetUp: Boolean(apiKey || baseUrl || signIn) || NEED_NO_KEY.includes(name),
  };
}

/** In the extension, these outrank the provider's entry in `providers.json`, which may be an old copy of them. */
export function editorCredentials(files: EditorFiles, providerId: string): { apiKey?: string; baseUrl?: string } {
  const name = editorId(providerId);
  const read = (file: string, key: string) => field(readJsonFile<Fields>(file) ?? {}, ODD_FIELDS[key] ?? key);
  return { apiKey: read(files.secrets, `${name}ApiKey`), baseUrl: read(files.globalState, `${name}BaseUrl`) };
}

function editorId(providerId: string): string {
  return Object.keys(SDK_IDS).find((name) => SDK_IDS[name] === providerId) ?? providerId.toLowerCase();
}

function field(fields: Fields, name: string): string | undefined {
  const bare = (key: string) => key.replaceAll("-", "").toLowerCase();
  const value = Object.entries(fields).find(([key]) => bare(key) === bare(name))?.[1];
  return (typeof value === "string" && value.trim()) || undefined;
}
