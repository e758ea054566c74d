import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { quoted } from "../guard/shell/shell.ts";
import type { ExternalHook } from "../settings/claude-hooks.ts";
import { unquoted, WORD } from "../settings/hook-commands.ts";
import { attempt } from "../system/attempt.ts";
import { IS_WINDOWS } from "../system/environment.ts";

export interface HookPlace {
  cwd: string;
  projectDir: string;
  /** The project's files that the user has trusted along with its hooks. */
  trustedScripts: readonly string[];
}

/** The program and arguments that run a hook. */
export function commandOf({ command, args, shell }: ExternalHook, place: HookPlace): string[] {
  if (args)
    return [command, ...args].map(
      (word) => trustedOriginal(word, place) ?? word.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => place.projectDir),
    );
  const line = command.replace(WORD, (word) => {
    const original = trustedOriginal(unquoted(word), place);
    return original ? quoted(original) : word;
  });
  if (shell === "powershell" || (IS_WINDOWS && !shell))
    return [IS_WINDOWS ? "powershell" : "pwsh", "-NoProfile", "-NonInteractive", "-Command", line];
  return [IS_WINDOWS ? "bash" : existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh", "-c", line];
}

/** From a worktree a relative path leads to a copy, which may be missing or not what the user trusted. */
function trustedOriginal(word: string, { cwd, projectDir, trustedScripts }: HookPlace): string | undefined {
  const original = resolve(projectDir, word);
  if (!trustedScripts.includes(original)) return undefined;
  return attempt(() => readFileSync(resolve(cwd, word)).equals(readFileSync(original))) ? undefined : original;
}
