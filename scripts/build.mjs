// Also runs as `prepare` under `cline plugin install`: on any Node, and without dev dependencies.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const entries = {
  crew: "src/plugin/crew-entry.ts",
  guard: "src/plugin/guard-entry.ts",
  sessions: "src/cline/thread.ts",
  cli: "src/cli/main.ts",
  hook: "src/cli/hook.ts",
  testing: "src/testing/index.ts",
};

rmSync(new URL("../dist", import.meta.url), { recursive: true, force: true });
// Built apart, so that no entry loads a chunk for another's sake.
await Promise.all(
  Object.entries(entries).map(([name, entry]) =>
    build({
      absWorkingDir: root,
      entryPoints: { [name]: entry },
      outdir: "dist",
      outExtension: { ".js": ".mjs" },
      chunkNames: `${name}-[name]-[hash]`,
      bundle: true,
      splitting: true,
      // The file hook is read and compiled anew for every tool call.
      minify: name === "hook",
      format: "esm",
      platform: "node",
      target: "node20",
      // For the CommonJS packages in the bundles.
      banner: {
        js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
      },
      logLevel: "warning",
    }),
  ),
);
