import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { GUARD_NAME, PACKAGE_NAME, PACKAGE_ROOT } from "../../cline/files/package.ts";

const TEMPLATE = join(PACKAGE_ROOT, "templates", "plugin");
const PLACEHOLDER = "my-plugin";
/** By where they go. npm leaves a `.gitignore` out of a package. */
const FILES = {
  "package.json": "package.json",
  "src/index.ts": "src/index.ts",
  "test/plugin.test.js": "test/plugin.test.js",
  "README.md": "README.md",
  ".gitignore": "gitignore",
};

export function writePlugin(typed: string): string {
  const folder = resolve(typed);
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (stats && (!stats.isDirectory() || readdirSync(folder).some((name) => name !== ".git")))
    throw new Error(`${folder} already exists and is not an empty folder. Nothing was written.`);
  const name = nameFor(basename(folder));

  for (const [target, source] of Object.entries(FILES)) {
    const text = readFileSync(join(TEMPLATE, source), "utf8").replaceAll(PLACEHOLDER, name);
    mkdirSync(dirname(join(folder, target)), { recursive: true });
    writeFileSync(join(folder, target), text, { flag: "wx" });
  }
  // Not a `file:` dependency, whose `prepare` npm would run at every install. In test/, npm does not prune the link.
  const packages = join(folder, "test", "node_modules");
  mkdirSync(packages);
  symlinkSync(resolve(PACKAGE_ROOT), join(packages, PACKAGE_NAME), "junction");
  return [
    `Wrote the plugin ${name} in ${folder}. Edit src/index.ts, and in that folder run:`,
    "  crew check .                   to see what it registers and logs",
    "  npm test                       to try it in the real Cline, with a scripted model",
    '  cline plugin install "$PWD"    to use it; not needed under .cline/plugins',
  ].join("\n");
}

/** One that npm accepts. */
function nameFor(folderName: string): string {
  const words = folderName
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const name = words?.join("-").slice(0, 64) ?? PLACEHOLDER;
  if (name === PACKAGE_NAME || name === GUARD_NAME)
    throw new Error(`A plugin named ${name} would replace the crew's own. Choose another folder name.`);
  return name;
}
