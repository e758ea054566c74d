import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { declaredEntries, declaredPaths, ENTRY_ENDING, isFile } from "../../cline/files/plugin-files.ts";
import { messageOf } from "../../system/errors.ts";
import { isFolder } from "../../system/read-file.ts";
import { about, error, type Finding, info, type Observation, warning } from "../check.ts";

const SHAPE = '"cline": { "plugins": [{ "paths": ["./src/index.ts"] }] }';
const OTHER_ENDING = /\.([cm][jt]s|[jt]sx)$/;

/** What Cline passes over without a word when it searches a plugins folder. `entries` are what it does find. */
export function layoutFaults(root: string, entries: readonly string[]): Finding[] {
  const holdsEntry = (folder: string) => entries.some((entry) => entry.startsWith(join(folder, "/")));

  /** Loose files and links are judged only outside a plugin, where they can be meant as one. */
  function visit(folder: string, isInPlugin: boolean): Finding[] {
    return readdirSync(folder, { withFileTypes: true }).flatMap((item) => {
      const path = join(folder, item.name);
      const found = (...observations: Observation[]) => about(`Plugin ${path}`, observations);
      if (item.name.startsWith(".") && basename(dirname(folder)) === "_installed" && declaredEntries(path).length > 0)
        return found(
          error(
            "installed, but not found by Cline",
            "`cline plugin install .` names the copy after the dot, and Cline skips folders that start with one.",
            'Remove this folder, and install by the full path: `cline plugin install "$PWD"`.',
          ),
        );
      if (item.name.startsWith(".") || item.name === "node_modules") return [];
      if (item.isDirectory()) {
        const faults = found(...manifestFaults(path));
        if (isFile(join(path, "plugin.json")) || declaredEntries(path).length > 0) return faults;
        const hasOwnEntry = holdsEntry(path) && readdirSync(path).some((name) => ENTRY_ENDING.test(name));
        return [...faults, ...visit(path, isInPlugin || hasOwnEntry || existsSync(join(path, "package.json")))];
      }
      if (isInPlugin) return [];
      if (item.isSymbolicLink() && (ENTRY_ENDING.test(path) || !isFile(path)))
        return found(
          error(
            "not found by Cline",
            "It is a link, and Cline follows none here.",
            "Copy the plugin in, or use `cline plugin install`.",
          ),
        );
      if (OTHER_ENDING.test(path))
        return found(
          warning("not found by Cline", "Only .js and .ts files count as plugins.", "If it is one, rename it."),
        );
      return [];
    });
  }
  try {
    return isFolder(root) ? visit(root, false) : [];
  } catch (fault) {
    return about(`Plugins in ${root}`, [error("cannot all be read", messageOf(fault), "Make that folder readable.")]);
  }
}

export function manifestFaults(folder: string): Observation[] {
  const file = join(folder, "package.json");
  if (isFile(join(folder, "plugin.json")))
    return [
      declaredPaths(folder).length > 0
        ? error(
            "not found by Cline",
            "Cline loads no code from a folder that has a plugin.json.",
            "Remove or rename plugin.json.",
          )
        : info("has a plugin.json, so Cline loads no code from it"),
    ];
  if (!isFile(file)) return [];
  const fallback =
    declaredEntries(folder).length > 0 ? "" : " So Cline takes every .js and .ts file here for a plugin.";
  const fault = (cause: string, fix: string) => error("its package.json is at fault", cause + fallback, fix);
  let manifest: { cline?: unknown } | null;
  try {
    const text = readFileSync(file, "utf8");
    if (/^[\uFEFF\uFFFD]/.test(text))
      return [fault("It starts with a byte order mark.", "Save it as UTF-8 without BOM.")];
    manifest = JSON.parse(text);
  } catch (cause) {
    return [fault(`It cannot be read as JSON: ${messageOf(cause)}.`, "Correct it.")];
  }
  if (manifest?.cline === undefined)
    // `cline plugin install` keeps such a file beside the package that it installs.
    return readdirSync(folder).some((name) => /^(?!node_modules$|package(-lock)?\.json$|\.)/.test(name))
      ? [warning("its package.json names no entry", `It has no "cline" field.${fallback}`, `Add ${SHAPE}.`)]
      : [];
  const paths = declaredPaths(folder);
  if (paths.length === 0) return [fault('Its "cline" field has no plugins[].paths.', `Write it as ${SHAPE}.`)];
  return paths.flatMap((path) => {
    if (typeof path !== "string") return fault(`${JSON.stringify(path)} is not a path.`, `Write it as ${SHAPE}.`);
    if (!isFile(resolve(folder, path)))
      return fault(`The entry ${path} is not there.`, "Build the plugin, or correct the path.");
    return ENTRY_ENDING.test(path)
      ? []
      : fault(`The entry ${path} does not end in .js or .ts.`, "Rename it, or import it from a file that does.");
  });
}
