import { createHash } from "node:crypto";
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { build, version as esbuildVersion } from "esbuild";
import { onTestFinished } from "vitest";
import { startHost } from "../support/host.ts";
import { createWorld, ROOT } from "../support/world.ts";

const CORES = { "0.0.78": "cline-core-0.0.78", "0.2.2": "@cline/core" };
/** Where each layout keeps the bundle that has the loader. */
const LAYOUTS = { single: "dist", combined: "next/dist" };
/** Enough of a loader for the tests that start no host. */
export const LOADER = 'join(folder, "extensions", "plugin-sandbox-bootstrap.js");';

/** A real `@cline/core`, bundled with the options of the extension's own build. */
export async function bundleOf(core) {
  const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules", CORES[core], "package.json"), "utf8"));
  if (version !== core) throw new Error(`${CORES[core]} is ${version}, not ${core}.`);
  const options = {
    stdin: { contents: `export { ClineCore, createMcpTools } from "${CORES[core]}";`, resolveDir: ROOT },
    bundle: true,
    minify: true,
    format: "cjs",
    platform: "node",
    target: "node22.15",
    define: { "import.meta.url": "_importMetaUrl" },
    banner: { js: 'const _importMetaUrl = require("url").pathToFileURL(__filename);' },
    // As ES modules in one bundle, zod's parts start in the wrong order.
    alias: { zod: join(ROOT, "node_modules/zod") },
    external: ["posthog-node"],
    logLevel: "error",
  };
  const key = digest(JSON.stringify([options, esbuildVersion])).slice(0, 8);
  const cached = join(ROOT, `node_modules/.cache/extension-hosts/${version}-${key}.js`);
  if (!existsSync(cached)) {
    await build({ ...options, outfile: `${cached}.${process.pid}` });
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return readFileSync(cached);
}

/** A scratch home in which a test can install extensions and repair them. */
export async function editorWorld({ install = false, closeWith = onTestFinished } = {}) {
  const world = await createWorld({ install });
  closeWith(() => world.close());

  function extension({
    version = "4.1.13",
    layout = "single",
    bundle = LOADER,
    editor = ".vscode",
    id = "claude-dev",
  } = {}) {
    const folder = join(world.home, editor, "extensions", `saoudrizwan.${id}-${version}`);
    const write = (path, content) => world.write(join(folder, path), content);
    const main = layout === "single" ? "./dist/extension.js" : "./extension.js";
    write("package.json", JSON.stringify({ name: id, version, main }));
    write(`${LAYOUTS[layout]}/extension.js`, bundle);
    if (layout === "combined") {
      write("extension.js", 'module.exports = require("./next/dist/extension.js");');
      write("legacy/dist/extension.js", "// An engine without plugins.");
    }
    return { folder, write, target: join(folder, LAYOUTS[layout], "extensions"), tree: () => treeOf(folder) };
  }
  return { ...world, extension, repair: (args, options) => world.crew(["vscode", "repair", ...args], options) };
}

/** Like a window of the editor: a new process, whose own executable is not a Node. */
export async function openWindow(world, { folder }, env = {}) {
  const entry = `process.execPath = "/editor/electron"; module.exports = require(${JSON.stringify(folder)});`;
  const EXTENSION = world.write("../window.cjs", entry);
  const host = await startHost(world, {
    EXTENSION,
    // The default of 4 s is too near what a busy machine takes.
    CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "30000",
    // Code is cached by its path, so the shared cache would only grow.
    NODE_COMPILE_CACHE: join(world.home, "compiled"),
    ...env,
  });
  const client = { name: "VSCode Extension", platform: "Visual Studio Code" };
  return { ...host, parent: await host.session({ config: { extensionContext: { client } } }) };
}

/** Every path below `folder`, with the content of each file as a hash. */
export function treeOf(folder) {
  const contentOf = (path) => (lstatSync(path).isFile() ? digest(readFileSync(path)) : "");
  return Object.fromEntries(
    readdirSync(folder, { recursive: true }).map((path) => [path, contentOf(join(folder, path))]),
  );
}

const digest = (content) => createHash("sha256").update(content).digest("hex");
