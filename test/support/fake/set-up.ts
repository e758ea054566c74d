// Vitest's global set-up. Tests kill hosts, so hosts are processes, and those start fastest from a bundle.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("../../..", import.meta.url));

/** Bundles `crew` and the fake host from the source into a temporary folder, with the fake Runner for the real one. */
export default async function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), "crew-fake-"));
  const asIfBuilt = JSON.stringify(pathToFileURL(join(root, "dist/crew.mjs")));
  await build({
    absWorkingDir: root,
    entryPoints: {
      index: "src/app/index.ts",
      crew: "src/cli/main.ts",
      detached: "src/cli/detached.ts",
      host: "test/support/fake/parent-host.js",
    },
    outdir: folder,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    // The bundled presets, skills and workflows are found from there.
    define: { "import.meta.url": asIfBuilt, __filename: asIfBuilt },
    banner: {
      js: `const require = process.getBuiltinModule("node:module").createRequire(import.meta.url); process.removeAllListeners("warning");`,
    },
    plugins: [
      replacing(/threaded-runner\.ts$/, 'export { FakeRunner as ThreadedRunner } from "./runner.ts";'),
      replacing(/own-sdk\.ts$/, 'export const ownSdk = () => "";'),
      replacing(
        /detach.script\.ts$/,
        `export const DETACHED_SCRIPT = ${JSON.stringify(join(folder, "detached.mjs"))};`,
      ),
      {
        // The sandbox's library finds its programs from its own place, and there may be no build.
        name: "sandbox-filter",
        setup: ({ onLoad }) =>
          onLoad({ filter: /generate-seccomp-filter\.js$/ }, ({ path }) => ({
            contents: readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path))),
          })),
      },
    ],
    logLevel: "warning",
  });
  project.provide("fakeFolder", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}

function replacing(filter, contents) {
  const resolveDir = join(root, "test/support/fake");
  return { name: `replace ${filter}`, setup: ({ onLoad }) => onLoad({ filter }, () => ({ contents, resolveDir })) };
}
