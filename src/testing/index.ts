export type { ModelRequest, ToolOffer, ToolResult } from "./model-request.ts";
export { createScratchHome, SCRIPTED, type ScratchHome } from "./scratch-home.ts";
export {
  call,
  replies,
  type Script,
  type ScriptedModel,
  type ScriptedReply,
  startScriptedModel,
} from "./scripted-model.ts";
export {
  type ClineRun,
  createTestCline,
  type RunOptions,
  type TestCline,
  type TestClineOptions,
} from "./test-cline.ts";
