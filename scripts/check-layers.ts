// Fails when a face goes around app/, when an import points up or sideways between the folders of src/,
// when a lower layer reaches outside itself, or when files import each other in a cycle, even for types only.
import { globSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/** Top to bottom. A folder may import only from the rows below its own. */
const LAYERS = [
  ["plugin", "cli"],
  ["mcp", "web", "doctor"],
  ["file-hook", "view", "vscode"],
  ["app"],
  ["workers"],
  ["tools", "hooks"],
  ["cline"],
  ["workflow"],
  ["crew"],
  ["ledger"],
  ["verify", "sandbox"],
  ["catalog", "handoff", "worktree", "guard", "context"],
  ["shell"],
  ["settings"],
  ["formats"],
  ["text"],
  ["system"],
  ["testing"],
];
const FACES = LAYERS.flat().slice(0, LAYERS.flat().indexOf("app"));
/** What would let a face drive runs without app/. The types of stored values, and ledger/run.ts, are open to all. */
const BEHIND_APP = /\/(ledger\/ledger|crew\/(crew|caller)|app\/host-crew|tools\/context)\.ts$|^node:sqlite$/;
const STORAGE = /\/ledger\/(?!run\.ts$)/;
const READ_ENVIRONMENT = ["plugin", "cli", "testing", join("app", "index.ts"), join("app", "only-user.ts")];
const KNOW_CLINE = ["plugin", "cline", join("doctor", "probe")];

const source = process.argv[2] ?? "src";
const folderOf = (file: string) => relative(source, file).split(sep)[0] ?? "";
const rowOf = (folder: string) => LAYERS.findIndex((row) => row.includes(folder));

const importsIn = (text: string) =>
  [...text.matchAll(/^(?:import|export)\b[^;"]*"([^"]+)";|\bimport\("([^"]+)"\)/gm)].map(
    ([statement, plain, lazy]) => ({
      statement,
      target: plain ?? lazy ?? "",
    }),
  );

function faultsIn(file: string): string[] {
  const folder = folderOf(file);
  if (rowOf(folder) === -1) return [`${folder} is in no layer`];
  const text = readFileSync(file, "utf8");
  const faults =
    !READ_ENVIRONMENT.some((path) => relative(source, file).startsWith(path)) && /\bprocess\.env\b/.test(text)
      ? ["only a face may read the environment"]
      : [];
  const isFace = FACES.includes(folder);
  if (isFace && /(?<!paths)\.ledger\b/.test(text)) faults.push("a face reaches the ledger only through app/");
  for (const { statement, target } of importsIn(text)) {
    if (isFace && (BEHIND_APP.test(target) || (STORAGE.test(target) && !statement.startsWith("import type "))))
      faults.push(`a face reaches ${target} only through app/`);
    if (target.startsWith("@cline/")) {
      if (!KNOW_CLINE.some((known) => relative(source, file).startsWith(known + sep)))
        faults.push(`${folder} may not know ${target}`);
      else if (!statement.startsWith("import type ")) faults.push(`${target} may be imported for its types only`);
    } else if (target.startsWith(".")) {
      const other = folderOf(join(dirname(file), target));
      if (other !== folder && (other === "testing" || rowOf(other) <= rowOf(folder)))
        faults.push(`${folder} may not import ${other}`);
    }
  }
  return faults;
}

function cyclesAmong(files: readonly string[]): string[] {
  const unvisited = new Set(files);
  const visit = (file: string, trail: string[]): string[] => {
    if (trail.includes(file)) return [`an import cycle: ${[...trail.slice(trail.indexOf(file)), file].join(" -> ")}`];
    if (!unvisited.delete(file)) return [];
    return importsIn(readFileSync(file, "utf8"))
      .filter(({ target }) => target.startsWith("."))
      .flatMap(({ target }) => visit(join(dirname(file), target), [...trail, file]));
  };
  return files.flatMap((file) => visit(file, []));
}

const files = globSync(join(source, "**/*.{ts,tsx}"));
const faults = [...files.flatMap((file) => faultsIn(file).map((fault) => `${file}: ${fault}`)), ...cyclesAmong(files)];
console.log(faults.join("\n") || `Imports point downward in ${files.length} files.`);
process.exitCode = faults.length > 0 || files.length === 0 ? 1 : 0;
