export type { ModelRequest, ToolOffer, ToolResult } from "./model-request.ts";
export { createScratchHome, SCRIPTED, type ScratchHome } from "./scratch-home.ts";
export { call, type Script, type ScriptedModel, type ScriptedReply, startScriptedModel } from "./scripted-model.ts";
