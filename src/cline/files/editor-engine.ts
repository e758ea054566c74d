import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../system/attempt.ts";
import type { Environment } from "../../system/environment.ts";
import { extensionStorage } from "./editor-data.ts";

/** An editor's settings may hold comments, so they are not read as JSON. */
const COMMENT_OR_STRING = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const OVERRIDE = /"cline(?:-nightly)?\.rollout\.bundleOverride"\s*:\s*"(\w+)"/;

/** The engines that the user has asked for, in any editor here. */
export function chosenEngines(home: string, env: Environment): string[] {
  if (env.CLINE_BUNDLE_OVERRIDE) return [env.CLINE_BUNDLE_OVERRIDE];
  return extensionStorage(home, env).flatMap((folder) => {
    const text = attempt(() => readFileSync(join(folder, "..", "..", "settings.json"), "utf8")) ?? "";
    return OVERRIDE.exec(text.replace(COMMENT_OR_STRING, "$1"))?.[1] ?? [];
  });
}
