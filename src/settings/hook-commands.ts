import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { attempt } from "../system/attempt.ts";
import { pathWithin } from "../system/path-within.ts";
import { readTextFile } from "../system/read-file.ts";
import { IGNORED_OUTPUTS, MISSING_INPUTS, OUTPUT_REPLACEMENTS } from "./claude-contract.ts";
import type { ExternalHook } from "./claude-hooks.ts";

const MAX_SCRIPT_BYTES = 1 << 20;

/** Near enough to a shell's words to find the names of files. */
export const WORD = /"[^"]*"|'[^']*'|[^\s"'=;|&]+/g;
export const unquoted = (word: string): string => word.replace(/^["']|["']$/g, "");

type Command = Pick<ExternalHook, "command" | "args">;

export const commandLineOf = ({ command, args }: Command): string =>
  args ? [command, ...args].map((word) => (/^[\w./-]+$/.test(word) ? word : `"${word}"`)).join(" ") : command;

/** The project's own files among the words of a hook's command. */
export function filesNamedIn(hook: Command, root: string): string[] {
  const words = commandLineOf(hook).replace(/"?\$\{?CLAUDE_PROJECT_DIR\}?"?\//g, (found) =>
    found.startsWith('"') && !found.endsWith('"/') ? '"./' : "./",
  );
  return (words.match(WORD) ?? [])
    .map((word) => resolve(root, unquoted(word)))
    .filter((path) => existsSync(path) && statSync(path).isFile())
    .flatMap((path) => pathWithin(root, path) ?? [])
    .filter((path) => !/\.(log|jsonl|txt)$/.test(path));
}

/** What a hook reads and prints shows only when it runs, so its command and scripts are searched for the names. */
export function gapsInCommands(hooks: readonly (Command & { format?: string })[], root: string): string[] {
  const gaps = hooks
    .filter(({ format }) => format === "claude")
    .flatMap((hook) => {
      const line = commandLineOf(hook);
      const scripts = filesNamedIn(hook, root).map((it) =>
        attempt(() => readTextFile(join(root, it), MAX_SCRIPT_BYTES)),
      );
      const text = [line, ...scripts].join("\n");
      const used = (names: string[], gap: string) =>
        names.filter((name) => text.includes(name)).map((name) => `\`${line}\` mentions ${name}, ${gap}.`);
      return [
        ...used(MISSING_INPUTS, "which it is not given"),
        ...used(IGNORED_OUTPUTS, "which is not acted on"),
        ...used(OUTPUT_REPLACEMENTS, "which is acted on only for subagents"),
      ];
    });
  return [...new Set(gaps)];
}
