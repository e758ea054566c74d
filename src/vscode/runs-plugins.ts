import { hasNextEngineRun } from "../cline/files/auto-approval.ts";
import { chosenEngines } from "../cline/files/editor-engine.ts";
import type { Paths } from "../cline/files/paths.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";
import { findPluginNode } from "./advice.ts";
import { findExtensions } from "./editors.ts";
import { hasTwoEngines, inspect } from "./inspect.ts";

/** Whether the extension runs plugins in every editor here. An MCP server is not told which editor has started it. */
export async function editorsRunPlugins(paths: Paths, env: Environment): Promise<boolean> {
  const extensions = findExtensions({ env }).extensions.filter(({ isObsolete }) => !isObsolete);
  const hasRuntime = extensions.map((it) => /^(fine|repaired)$/.test(attempt(() => inspect(it).state) ?? ""));
  if (extensions.length === 0 || hasRuntime.includes(false)) return false;
  if (extensions.some(hasTwoEngines) && !isOnNextEngine(paths, env)) return false;
  return extensions.every(({ editor }) => editor.isServer) || !(await findPluginNode(env)).fault;
}

function isOnNextEngine(paths: Paths, env: Environment): boolean {
  const forced = chosenEngines(paths.home, env);
  return !forced.includes("legacy") && (forced.includes("next") || hasNextEngineRun(paths));
}
