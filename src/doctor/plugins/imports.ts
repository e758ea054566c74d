import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { BuildFailure, Plugin } from "esbuild";
import { readJsonFile } from "../../system/json-file.ts";

export interface Imports {
  /** Packages and files that are not there. */
  unresolved: { name: string; importer: string }[];
  /** With file and line. */
  syntaxErrors: string[];
  /** Whether it imports `@cline/core` for more than types, as it loads. */
  loadsSdk: boolean;
}

const ENDINGS = ["", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".json"];

/** Follows an entry's own files without running any. */
export async function readImports(entry: string): Promise<Imports> {
  // It finds its program beside its own files, so it cannot be bundled.
  const { build }: typeof import("esbuild") = await import(import.meta.resolve("esbuild"));
  const imports: Imports = { unresolved: [], syntaxErrors: [], loadsSdk: false };
  const recorder: Plugin = {
    name: "recorder",
    setup: ({ onResolve }) =>
      onResolve({ filter: /./ }, ({ path: name, importer, kind }) => {
        const isOwnFile = name.startsWith(".") || isAbsolute(name);
        if (kind === "entry-point") return undefined;
        if (isOwnFile && fileIsThere(resolve(dirname(importer), name))) return undefined;
        imports.loadsSdk ||= name === "@cline/core" && kind === "import-statement";
        if (isOwnFile || !packageIsThere(name, dirname(importer))) imports.unresolved.push({ name, importer });
        return { external: true };
      }),
  };
  const options = { bundle: true, write: false, platform: "node", format: "esm", logLevel: "silent" } as const;
  await build({ ...options, entryPoints: [entry], outdir: dirname(entry), tsconfigRaw: {}, plugins: [recorder] }).catch(
    ({ errors = [] }: BuildFailure) => {
      imports.syntaxErrors = errors
        .filter(({ text }) => /^(Expected|Unexpected|Unterminated|Syntax error)/.test(text))
        .map(({ text, location }) => `${resolve(location?.file ?? entry)}:${location?.line}: ${text}`);
    },
  );
  imports.unresolved.sort((a, b) => a.name.localeCompare(b.name));
  return imports;
}

function fileIsThere(path: string): boolean {
  return [path, path.replace(/\.[cm]?jsx?$/, "")].some((stem) => ENDINGS.some((ending) => existsSync(stem + ending)));
}

/** The host supplies `@cline/*`. */
function packageIsThere(specifier: string, folder: string): boolean {
  if (isBuiltin(specifier) || /^(@cline\/|#|\w+:)/.test(specifier)) return true;
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? specifier;
  if (existsSync(join(folder, "node_modules", name))) return true;
  if (readJsonFile<{ name?: string }>(join(folder, "package.json"))?.name === name) return true;
  return dirname(folder) !== folder && packageIsThere(specifier, dirname(folder));
}
