import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { HOOK_EVENTS, type HookEvent } from "../../settings/hook-events.ts";
import type { Environment } from "../../system/environment.ts";
import type { Paths } from "./paths.ts";

const SHELL = ["", ".sh", ".bash", ".zsh"];
/** What the CLI runs a file with when its first line names nothing. */
const INTERPRETERS = new Map([
  ...SHELL.map((ending) => [ending, "bash"] as const),
  ...[".js", ".mjs", ".cjs"].map((ending) => [ending, "node"] as const),
  ...[".ts", ".mts", ".cts"].map((ending) => [ending, "bun"] as const),
  [".py", process.platform === "win32" ? "py" : "python3"],
  [".ps1", process.platform === "win32" ? "powershell" : "pwsh"],
]);
const NOT_IN_CLI: HookEvent[] = ["PreCompact", "Notification"];
const NOT_IN_EDITOR: HookEvent[] = ["TaskError", "SessionShutdown"];
/** How the extension asks each system. */
const ASK_FOR_DOCUMENTS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["xdg-user-dir", "DOCUMENTS"],
  win32: ["powershell", "-NoProfile", "-Command", "[Environment]::GetFolderPath('MyDocuments')"],
};

export interface HookFolder {
  path: string;
  inCli: boolean;
  inEditor: boolean;
}

/** The Documents folder as the extension finds it. */
export function documentsFolder({ paths, env }: { paths: Paths; env: Environment }): string {
  const usual = join(paths.home, "Documents");
  const [program, ...args] = ASK_FOR_DOCUMENTS[process.platform] ?? [];
  const answer = program && spawnSync(program, args, { env, encoding: "utf8", timeout: 10_000 }).stdout?.trim();
  const real = (documents: string) => {
    const hooks = join(documents, "Cline", "Hooks");
    return existsSync(hooks) ? realpathSync(hooks) : hooks;
  };
  return answer && real(answer) !== real(usual) ? answer : usual;
}

/** One folder for most people. Two where the system keeps its documents under another name. */
export function globalHookFolders(paths: Paths, env: Environment): string[] {
  return [...new Set([paths.globalHooks, join(documentsFolder({ paths, env }), "Cline", "Hooks")])];
}

/** `documents` is the Documents folder as the extension finds it. The CLI's is always in the home folder. */
export function hookFolders(paths: Paths, workspace: string, documents: string): HookFolder[] {
  const editor = [join(documents, "Cline", "Hooks"), join(workspace, ".clinerules", "hooks")];
  const cli = [
    paths.globalHooks,
    join(dirname(paths.plugins), "hooks"),
    join(workspace, ".clinerules", "hooks"),
    join(workspace, ".cline", "hooks"),
  ];
  return [...new Set([...cli, ...editor])].map((path) => ({
    path,
    inCli: cli.includes(path),
    inEditor: editor.includes(path),
  }));
}

/** The event at which the CLI and the SDK run a file of this name. */
export function cliEventOf(name: string): HookEvent | undefined {
  const ending = extname(name);
  const stem = name
    .slice(0, name.length - ending.length)
    .trim()
    .toLowerCase();
  if (!INTERPRETERS.has(ending)) return undefined;
  return HOOK_EVENTS.find((event) => event.toLowerCase() === stem && !NOT_IN_CLI.includes(event));
}

export function editorEventOf(name: string): HookEvent | undefined {
  const ending = process.platform === "win32" ? ".ps1" : "";
  return HOOK_EVENTS.find((event) => event + ending === name && !NOT_IN_EDITOR.includes(event));
}

/** The program that the CLI starts for a hook file. It looks the common ones up on the PATH, wherever the file says. */
export function cliInterpreterOf(name: string, firstLine: string): string {
  const words = /^\s*#!(.+)/.exec(firstLine)?.[1]?.trim().split(/\s+/) ?? [];
  const baseOf = (word: string) => word.toLowerCase().replace(/.*[/\\]/, "");
  const program = words.find((word) => baseOf(word) !== "env");
  if (!program) return INTERPRETERS.get(extname(name)) ?? "bash";
  if (/^python3?$/.test(baseOf(program)) && process.platform === "win32") return "py";
  return /^(bash|sh|zsh|python3?)$/.test(baseOf(program)) ? baseOf(program) : program;
}
