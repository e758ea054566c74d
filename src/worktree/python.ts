import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isFolder } from "../system/read-file.ts";
import type { Relocation } from "./relocation.ts";

/** Python reads these files in the order of their names, and the others may import from the folders in this one. */
const SHARED_PACKAGES = "00-crew-shared.pth";
/** What editable installs leave in site-packages: path files, egg links, and the finders that path files import. */
const POINTERS = /(?<!-nspkg)\.pth$|\.egg-link$|^_.*\.py$/;
/** A `prepare` that makes the environment again writes these anew, and would write through a link. */
const ACTIVATION = /^(de)?activate/i;
const MAX_SCRIPT_BYTES = 100_000;

export const SCRIPTS = process.platform === "win32" ? "Scripts" : "bin";

export const isVirtualEnvironment = (folder: string) => existsSync(join(folder, "pyvenv.cfg"));

/**
 * Makes a virtual environment that imports the packages of `source`, with its editable installs pointed at the
 * worktree. No package is copied or linked, so an install into the new one cannot change `source`.
 */
export function layerEnvironment(source: string, layer: string, relocation: Relocation): void {
  mkdirSync(join(layer, SCRIPTS), { recursive: true });
  writeFileSync(join(layer, ".gitignore"), "*\n");
  for (const site of sitesIn(source)) layerPackages(join(source, site), join(layer, site), relocation);
  for (const name of namesIn(join(source, SCRIPTS))) layerScript(source, layer, join(SCRIPTS, name), relocation);
  writeFileSync(join(layer, "pyvenv.cfg"), readFileSync(join(source, "pyvenv.cfg")));
}

const namesIn = (folder: string) => (isFolder(folder) ? readdirSync(folder) : []);

function sitesIn(source: string): string[] {
  const versions = ["lib", "lib64"].flatMap((lib) => namesIn(join(source, lib)).map((name) => join(lib, name)));
  return ["Lib", ...versions].map((at) => join(at, "site-packages")).filter((at) => isFolder(join(source, at)));
}

function layerPackages(from: string, to: string, relocation: Relocation): void {
  mkdirSync(to, { recursive: true });
  let shared = `${from}\n`;
  for (const name of readdirSync(from).filter((name) => POINTERS.test(name) && existsSync(join(from, name)))) {
    const text = readFileSync(join(from, name), "utf8");
    if (name === SHARED_PACKAGES) shared += text;
    else {
      // A line of a path file is a comment, an import, or a folder as seen from the file.
      const absolute = name.endsWith(".pth") ? text.replace(/^(?!#|import\s)\S.*/gm, (at) => resolve(from, at)) : text;
      const moved = relocation.text(absolute);
      if (moved !== text || name.endsWith(".pth")) writeFileSync(join(to, name), moved);
    }
  }
  writeFileSync(join(to, SHARED_PACKAGES), shared);
}

/** Console scripts name their interpreter, and `activate` its environment, by an absolute path. */
function layerScript(source: string, layer: string, name: string, relocation: Relocation): void {
  const [from, to] = [join(source, name), join(layer, name)];
  const stats = statSync(from, { throwIfNoEntry: false });
  if (!stats?.isFile()) return;
  const isInterpreter = /^(python|pypy)[\d.]*t?$/.test(basename(name));
  const bytes = isInterpreter || stats.size > MAX_SCRIPT_BYTES ? undefined : readFileSync(from);
  const spellings = [source, realpathSync(source), join(realpathSync(dirname(source)), basename(source))];
  const own = spellings.find((spelling) => bytes?.includes(spelling));
  if (bytes && own && !bytes.includes(0)) {
    const pieces = `${bytes}`.split(own).map((piece) => relocation.text(piece));
    // The first line of a script cannot name an interpreter whose path has a space.
    const text = pieces
      .join(layer)
      .replace(/^#!(\/.* .*\/python[\d.]*)$/m, `#!/bin/sh\n'''exec' "$1" "$0" "$@"\n' '''`);
    writeFileSync(to, text, { mode: stats.mode });
  } else if (process.platform === "win32" || ACTIVATION.test(basename(name))) writeFileSync(to, readFileSync(from));
  else symlinkSync(from, to);
}

/**
 * Python imports this at start-up from PYTHONPATH. It serves the interpreters that get no layer: conda's, the system's,
 * and one that a command names by its absolute path.
 */
export function siteCustomization({ root, origins }: Relocation): string {
  return `import os, sys

def relocate(path):
    real = os.path.realpath(path)
    for origin in ${JSON.stringify(origins)}:
        if os.path.isabs(path) and (real + os.sep).startswith(origin + os.sep):
            moved = ${JSON.stringify(root)} + real[len(origin):]
            installed = "site-packages" in real or (real + os.sep).startswith(os.path.realpath(sys.prefix) + os.sep)
            return moved if not installed and os.path.exists(os.path.dirname(moved)) else path
    return path

here = os.path.dirname(__file__)
sys.path[:] = [relocate(path) for path in sys.path if path != here]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__") and hasattr(module, "MAPPING"):
        module.MAPPING.update({package: relocate(path) for package, path in module.MAPPING.items()})
        for paths in getattr(module, "NAMESPACES", {}).values():
            paths[:] = map(relocate, paths)

# This file hides the installation's own, which must still run.
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
`;
}
