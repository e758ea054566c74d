import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { readTextFile } from "../system/read-file.ts";
import type { HookEvent } from "./hook-events.ts";

const MAX_FILE_BYTES = 1 << 20;

export const CLAUDE_FILES = [".claude/settings.json", ".claude/settings.local.json"];

/** Claude Code's name for each event that it shares with Cline. */
export const CLAUDE_EVENTS: Partial<Record<HookEvent, string>> = {
  PreToolUse: "PreToolUse",
  PostToolUse: "PostToolUse",
  UserPromptSubmit: "UserPromptSubmit",
  TaskStart: "SessionStart",
  TaskResume: "SessionStart",
  TaskComplete: "Stop",
  PreCompact: "PreCompact",
  SessionShutdown: "SessionEnd",
};

/** Somebody else's command, which the file hook runs. */
export interface ExternalHook {
  event: HookEvent;
  command: string;
  /** Whose payload it reads and whose answers it gives. */
  format: "cline" | "claude";
  /** A regular expression for the whole tool name. Absent: every tool. */
  matcher?: string;
  timeoutSeconds?: number;
  /** The project that it belongs to. Absent for the user's own. */
  root?: string;
}

interface Group {
  matcher?: string;
  hooks: { type?: string; command?: unknown; timeout?: unknown }[];
}

export function readClaudeHooks(root: string): { hooks: ExternalHook[]; problems: string[] } {
  const hooks: ExternalHook[] = [];
  const problems: string[] = [];
  for (const file of CLAUDE_FILES.map((name) => join(root, name)).filter((path) => existsSync(path))) {
    try {
      const groups: Record<string, Group[]> = JSON.parse(readTextFile(file, MAX_FILE_BYTES)).hooks ?? {};
      for (const [event, theirs] of Object.entries(CLAUDE_EVENTS) as [HookEvent, string][]) {
        for (const { matcher, hooks: entries } of groups[theirs] ?? []) {
          for (const { type = "command", command, timeout } of entries) {
            const timeoutSeconds = typeof timeout === "number" && timeout > 0 ? timeout : undefined;
            if (type === "command" && typeof command === "string")
              hooks.push({ event, command, format: "claude", matcher, timeoutSeconds, root });
            else
              problems.push(
                `${file}: a ${theirs} hook of type "${type}" is skipped, because only commands can be run.`,
              );
          }
        }
      }
    } catch (error) {
      problems.push(`${file}: its hooks cannot be read: ${messageOf(error)}`);
    }
  }
  return { hooks, problems };
}
