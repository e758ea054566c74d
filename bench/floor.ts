import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { GUARD_NAME, PACKAGE_NAME } from "../src/cline/files/package.ts";
import type { Stage } from "./stage.ts";

const EMPTY_HOOKS = `export default { name: "${GUARD_NAME}", manifest: { capabilities: ["hooks"] },
  hooks: { afterModel() {}, beforeTool() {}, onEvent() {}, afterRun() {} } };`;

/** Leaves of the installed plugin only what Cline charges for: a session for each child, and hooks that do nothing. */
export function stripToSessions(stage: Stage): void {
  const installed = join(stage.home, ".cline/plugins", PACKAGE_NAME);
  stage.write(join(installed, "plugin/guard.js"), EMPTY_HOOKS);
  buildSync({
    entryPoints: [fileURLToPath(new URL("bare-plugin.ts", import.meta.url))],
    outfile: join(installed, "dist/crew.mjs"),
    allowOverwrite: true,
    bundle: true,
    format: "esm",
    platform: "node",
  });
}
