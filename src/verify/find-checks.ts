import { existsSync, globSync } from "node:fs";
import { join } from "node:path";
import { resolveCommand } from "package-manager-detector/commands";
import { detect } from "package-manager-detector/detect";
import { attempt, parseJson } from "../system/attempt.ts";
import { readTextFile } from "../system/read-file.ts";
import type { ProjectCheck } from "./verification.ts";

const MAX_MANIFEST_BYTES = 1024 * 1024;
/** What `npm init` writes, and other scripts that only say or return something. */
const PLACEHOLDER = /^(echo\b[^|]*|exit \d+|true|false|:|)$/;

/** Those of the command line, else those of the settings, else what the project in `cwd` plainly has. */
export async function findChecks(cwd: string, flags?: string[], settings?: string[]): Promise<ProjectCheck[]> {
  const source = flags ? "flag" : settings ? "settings" : "detected";
  return [...new Set(flags ?? settings ?? (await detectChecks(cwd)))].map((command) => ({ command, source }));
}

async function detectChecks(cwd: string): Promise<string[]> {
  const has = (name: string) => existsSync(join(cwd, name));
  const found = [
    await testScript(cwd),
    usesPytest(cwd) && pytestCommand(cwd),
    has("Cargo.toml") && "cargo test",
    has("go.mod") && "go test ./...",
  ].filter((command) => typeof command === "string");
  if (found.length > 0) return found;
  // Beside any of those, a Makefile mostly runs the same tests again.
  const makefile = textOf(cwd, ["GNUmakefile", "makefile", "Makefile"].find(has) ?? "Makefile");
  const target = ["test", "check"].find((name) =>
    new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!=)`, "m").test(makefile),
  );
  return target ? [`make ${target}`] : [];
}

async function testScript(cwd: string): Promise<string | undefined> {
  const script = parseJson<{ scripts?: { test?: unknown } }>(textOf(cwd, "package.json"))?.scripts?.test;
  if (typeof script !== "string") return undefined;
  if (script.split(/&&|;/).every((part) => PLACEHOLDER.test(part.trim()))) return undefined;
  const agent = (await detect({ cwd }))?.agent ?? "npm";
  if (agent === "npm") return "npm test";
  const run = resolveCommand(agent, "run", ["test"]);
  return run ? [run.command, ...run.args].join(" ") : undefined;
}

function usesPytest(cwd: string): boolean {
  return (
    ["pytest.ini", "pytest.toml", "conftest.py"].some((name) => existsSync(join(cwd, name))) ||
    ["pyproject.toml", "setup.cfg", "tox.ini"].some((name) => /^\[(tool[.:])?pytest\b/m.test(textOf(cwd, name))) ||
    globSync(["{test_*,*_test}.py", "{test,tests}/**/{test_*,*_test}.py"], { cwd }).length > 0
  );
}

/** As a module, pytest finds the code in the working folder without an install. */
function pytestCommand(cwd: string): string {
  const own = [".venv", "venv"].flatMap((folder) => [`${folder}/bin/python`, `${folder}/Scripts/python.exe`]);
  const python = own.find((path) => existsSync(join(cwd, path)));
  return `${python ?? (process.platform === "win32" ? "python" : "python3")} -m pytest`;
}

function textOf(cwd: string, name: string): string {
  return attempt(() => readTextFile(join(cwd, name), MAX_MANIFEST_BYTES)) ?? "";
}
