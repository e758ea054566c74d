// Also runs as `prepare` under `cline plugin install`: on any Node, and without dev dependencies.
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const entries = {
  index: "src/app/index.ts",
  crew: "src/plugin/crew-entry.ts",
  guard: "src/plugin/guard-entry.ts",
  sessions: "src/cline/runner/thread.ts",
  cli: "src/cli/main.ts",
  detached: "src/cli/detached.ts",
  probe: "src/doctor/probe/process.ts",
  testing: "src/testing/index.ts",
};
const requireBanner =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';

// It loads node:crypto, which costs the file hook milliseconds, so it is evaluated at the first write.
const lazyAtomicWrite = {
  name: "lazy-atomic-write",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^write-file-atomic$/, namespace: "file" }, ({ path }) => ({ path, namespace: "lazy" }));
    onLoad({ filter: /./, namespace: "lazy" }, () => ({
      contents: 'export default { sync: (...args) => require("write-file-atomic").sync(...args) };',
      resolveDir: root,
    }));
  },
};

// Cline drops a plugin that loads slowly, so the tools' schemas are worked out here and not at every start.
const precomputedOffer = {
  name: "precomputed-offer",
  setup: ({ onLoad }) =>
    onLoad({ filter: /parent-offer\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [path],
        bundle: true,
        format: "esm",
        platform: "node",
        write: false,
      });
      const { PARENT_OFFER } = await import(
        `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
      );
      return { contents: `export const PARENT_OFFER = ${JSON.stringify(PARENT_OFFER)};` };
    }),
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
      format: "esm",
      platform: "node",
      target: "node20",
      plugins: [lazyAtomicWrite, precomputedOffer],
      // For the CommonJS packages in the bundles.
      define: { __filename: "import.meta.url" },
      banner: { js: requireBanner },
      logLevel: "warning",
    }),
  ),
);

// The sandbox's library looks for these programs beside the file that it is bundled into.
const filters = new URL(
  "vendor/seccomp/",
  pathToFileURL(createRequire(import.meta.url).resolve("@anthropic-ai/sandbox-runtime/package.json")),
);
for (const processor of ["x64", "arm64"])
  cpSync(new URL(processor, filters), new URL(`../dist/vendor/seccomp/${processor}`, import.meta.url), {
    recursive: true,
  });

// A worker hands this to Temporal, whose own package it then finds.
await build({
  absWorkingDir: root,
  entryPoints: ["src/workers/temporal-workflows.ts"],
  outfile: "dist/temporal-workflows.mjs",
  format: "esm",
  logLevel: "warning",
});

// The page of `crew ui` and `crew report`. Both files are put inline when it is served or written.
await build({
  absWorkingDir: root,
  entryPoints: [
    { in: "src/web/page/main.tsx", out: "page" },
    { in: "src/web/page/styles/index.css", out: "page" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  jsx: "automatic",
  jsxImportSource: "preact",
  logLevel: "warning",
});

// The file hook starts anew for every tool call, and CommonJS starts faster. It cannot be split, so the parts that
// are seldom needed are entries of their own.
await build({
  absWorkingDir: root,
  entryPoints: {
    hook: "src/cli/guard/hook.ts",
    "hook-fan-out": "src/hooks/fan-out.ts",
    "hook-tell-of-block": "src/app/notify/tell-of-block.ts",
    "hook-policy-parser": "src/settings/policy-parser.ts",
  },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  minify: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "moduleUrl" },
  banner: { js: '"use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
  plugins: [
    lazyAtomicWrite,
    {
      name: "lazy-parts",
      setup: ({ onResolve }) =>
        onResolve({ filter: /\/(fan-out|policy-parser|tell-of-block)\.ts$/ }, ({ path, kind }) =>
          kind === "dynamic-import" ? { path: `./hook-${basename(path, ".ts")}.cjs`, external: true } : undefined,
        ),
    },
  ],
  logLevel: "warning",
});

// The JSON Schemas, for editors. Ours are in TypeScript, which the Node that runs this may not read.
const generator = new URL("../dist/schemas.mjs", import.meta.url);
await build({
  absWorkingDir: root,
  entryPoints: ["scripts/schemas.ts"],
  outfile: fileURLToPath(generator),
  bundle: true,
  format: "esm",
  platform: "node",
  banner: { js: requireBanner },
  logLevel: "warning",
});
const { SCHEMAS } = await import(generator.href);
rmSync(generator);
mkdirSync(new URL("../dist/schemas", import.meta.url));
for (const [name, schema] of Object.entries(SCHEMAS))
  writeFileSync(new URL(`../dist/schemas/${name}`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);

copyFileSync(new URL("../src/app/api.ts", import.meta.url), new URL("../dist/index.d.ts", import.meta.url));

// The types of cline-crew/testing. A copy that Cline installs has no compiler, and no use for them.
const tsc = "node_modules/typescript/bin/tsc";
if ([tsc, "node_modules/@types/node"].every((path) => existsSync(new URL(`../${path}`, import.meta.url))))
  execFileSync(process.execPath, [tsc, "--project", "src/testing"], { cwd: root, stdio: "inherit" });
