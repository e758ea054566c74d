import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathWithin } from "../system/path-within.ts";
import type { Extension } from "./editors.ts";
import { audit, isRealFolder } from "./receipt.ts";

/** The script that Cline's loader starts for plugins, and that the extension's build leaves out. */
export const BOOTSTRAP = "plugin-sandbox-bootstrap.js";
/** The one place beside the bundle in which every known loader looks for it. */
const TARGET = "extensions";

export type Inspection =
  | { state: "no-loader" | "foreign"; cause: string }
  | { state: "fine"; bootstrap: string }
  | { state: "repairable"; target: string; cause: string }
  | { state: "repaired"; target: string; runtime: string };

/** Decides from the files alone: releases have gained, lost and moved the loader. */
export function inspect(extension: Extension): Inspection {
  const loader = findLoader(extension);
  if (!loader) return { state: "no-loader", cause: "This build has no plugin loader." };
  const target = join(loader.folder, TARGET);
  const { receipt, fault, changed, missing, others } = audit(target);
  if (fault) return foreign(`${fault}.`);
  if (changed.length > 0) return foreign(`In ${target}, ${someOf(changed)} changed after the repair.`);

  const bootstrap = loader.candidates.find((path) => existsSync(path));
  if (bootstrap && !(receipt && dirname(bootstrap) === target)) {
    return hasSdk(dirname(bootstrap), extension.folder)
      ? { state: "fine", bootstrap }
      : foreign(`${bootstrap} was not put there by crew, and has no SDK with it.`);
  }
  if (receipt) {
    return missing.length > 0
      ? { state: "repairable", target, cause: `An earlier repair lacks ${someOf(missing)}.` }
      : { state: "repaired", target, runtime: receipt.runtime };
  }
  if (others.length > 0) return foreign(`${target} holds ${someOf(others)}, which crew did not put there.`);
  if (!isRealFolder(target) && lstatSync(target, { throwIfNoEntry: false }))
    return foreign(`${target} is a file or a link, which crew did not put there.`);
  return { state: "repairable", target, cause: `This build has the plugin loader, but not its ${BOOTSTRAP}.` };
}

/** Wherever a repair may have staged files, whatever the bundles hold by now. */
export const targetsOf = (extension: Extension) => [
  ...new Set(bundlesOf(extension).map((bundle) => join(dirname(bundle), TARGET))),
];

/** Such a build starts one of two engines in each window, and only `next` has the loader. */
export const hasTwoEngines = ({ folder }: Extension) =>
  ["next", "legacy"].every((engine) => existsSync(join(folder, engine, "dist", "extension.js")));

export const someOf = ([first, ...rest]: readonly string[]) =>
  rest.length > 0 ? `${first} and ${rest.length} more` : `${first}`;

const foreign = (cause: string): Inspection => ({ state: "foreign", cause });

function bundlesOf({ folder, main }: Extension): string[] {
  const named = main ? [main.replace(/(?<!\.[cm]?js)$/, ".js")] : [];
  const paths = ["next/dist/extension.js", "dist/extension.js", ...named].map((path) => join(folder, path));
  return [...new Set(paths)].filter((path) => pathWithin(folder, path));
}

/** The folder of the bundle that holds the loader, and where that looks for the bootstrap, in its order. */
function findLoader(extension: Extension) {
  for (const bundle of bundlesOf(extension)) {
    if (!statSync(bundle, { throwIfNoEntry: false })?.isFile()) continue;
    const code = readFileSync(bundle);
    if (!code.includes(BOOTSTRAP)) continue;
    const folder = dirname(bundle);
    // Newer loaders first look for a whole runtime, from their own folder upward.
    const runtimes = code.includes("CLINE_PLUGIN_RUNTIME_DIR")
      ? upTo(extension.folder, folder)
          .flatMap((above) => [above, join(above, "plugin-runtime"), join(above, "dist", "plugin-runtime")])
          .filter((runtime) => hasSdk(runtime, runtime))
      : [];
    const places = [...runtimes, folder, join(folder, TARGET), join(folder, "agents")];
    return { folder, candidates: places.map((place) => join(place, BOOTSTRAP)) };
  }
  return undefined;
}

const hasSdk = (folder: string, root: string) =>
  upTo(root, folder).some((above) => existsSync(join(above, "node_modules", "@cline", "core", "package.json")));

const upTo = (root: string, folder: string): string[] =>
  pathWithin(root, folder) ? [folder, ...upTo(root, dirname(folder))] : [folder];
