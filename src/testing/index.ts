export type { ToolOffer } from "./formats/format.ts";
export type { ModelRequest, ToolResult } from "./model-request.ts";
export { type ProviderChoice, providerSettings, type ScriptedProvider } from "./providers.ts";
export type { ScriptedReply } from "./reply.ts";
export { createScratchHome, SCRIPTED, type ScratchHome } from "./scratch-home.ts";
export {
  call,
  replies,
  type Script,
  type ScriptedModel,
  type ScriptedModelOptions,
  startScriptedModel,
} from "./scripted-model.ts";
export {
  type ClineRun,
  createTestCline,
  type RunOptions,
  type TestCline,
  type TestClineOptions,
} from "./test-cline.ts";
