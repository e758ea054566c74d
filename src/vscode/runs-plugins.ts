import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hasNextEngineRun } from "../cline/files/auto-approval.ts";
import { extensionStorage } from "../cline/files/editor-data.ts";
import type { Paths } from "../cline/files/paths.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";
import { findPluginNode } from "./advice.ts";
import { findExtensions } from "./editors.ts";
import { hasTwoEngines, inspect } from "./inspect.ts";

/** An editor's settings may hold comments, so they are not read as JSON. */
const COMMENT_OR_STRING = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const OVERRIDE = /"cline(?:-nightly)?\.rollout\.bundleOverride"\s*:\s*"(\w+)"/;

/** Whether the extension runs plugins in every editor here. An MCP server is not told which editor has started it. */
export async function editorsRunPlugins(paths: Paths, env: Environment): Promise<boolean> {
  const extensions = findExtensions({ env }).extensions.filter(({ isObsolete }) => !isObsolete);
  const hasRuntime = extensions.map((it) => /^(fine|repaired)$/.test(attempt(() => inspect(it).state) ?? ""));
  if (extensions.length === 0 || hasRuntime.includes(false)) return false;
  if (extensions.some(hasTwoEngines) && !isOnNextEngine(paths, env)) return false;
  return extensions.every(({ editor }) => editor.isServer) || !(await findPluginNode(env)).fault;
}

function isOnNextEngine(paths: Paths, env: Environment): boolean {
  const inSettings = extensionStorage(paths.home, env).map((folder) => {
    const text = attempt(() => readFileSync(join(folder, "..", "..", "settings.json"), "utf8")) ?? "";
    return OVERRIDE.exec(text.replace(COMMENT_OR_STRING, "$1"))?.[1];
  });
  const forced = env.CLINE_BUNDLE_OVERRIDE ? [env.CLINE_BUNDLE_OVERRIDE] : inSettings;
  return !forced.includes("legacy") && (forced.includes("next") || hasNextEngineRun(paths));
}
