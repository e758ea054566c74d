import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { readTextFile } from "../system/read-file.ts";
import {
  CLAUDE_EVENTS,
  CLAUDE_TOOLS,
  type ClaudeEvent,
  HANDLER_GAPS,
  matcherTest,
  namesIn,
  SETTING_GAPS,
  splitCondition,
} from "./claude-contract.ts";
import { DEFAULT_HOOK_SECONDS, type HookEvent, MAX_HOOK_SECONDS } from "./hook-events.ts";

const MAX_FILE_BYTES = 1 << 20;

/** The later one outranks the earlier. */
export const CLAUDE_FILES = [".claude/settings.json", ".claude/settings.local.json"];

/** Somebody else's command, which runs at an event. */
export interface ExternalHook {
  event: HookEvent;
  command: string;
  /** Whose payload it reads and whose answers it gives. */
  format: "cline" | "claude";
  /** Absent: every tool. */
  matcher?: string;
  timeoutSeconds?: number;
  /** The project that it belongs to. Absent for the user's own. */
  root?: string;
  /** The event that it is listed under. Only a hook from Claude Code's files has this, and the fields below. */
  claudeEvent?: string;
  /** A permission rule that the call must match. */
  condition?: string;
  /** Present where `command` is a program, to be started without a shell. */
  args?: string[];
  shell?: "bash" | "powershell";
  inBackground?: boolean;
}

export interface ClaudeHooks {
  hooks: ExternalHook[];
  /** Files that cannot be read. */
  problems: string[];
  /** All that the files ask for and do not get. */
  gaps: string[];
}

type Fields = Record<string, unknown>;
type Report = (gap: string) => void;

const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isBlank = (value: unknown) => value == null || (typeof value === "string" && value.trim() === "");
const filled = (fields: Fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => !isBlank(value)));

export function readClaudeHooks(root: string): ClaudeHooks {
  const found: ClaudeHooks = { hooks: [], problems: [], gaps: [] };
  let disabledBy: string | undefined;
  for (const file of CLAUDE_FILES.map((name) => join(root, name)).filter((path) => existsSync(path))) {
    const report: Report = (gap) => found.gaps.push(`${file}: ${gap}.`);
    try {
      const settings: unknown = JSON.parse(readTextFile(file, MAX_FILE_BYTES).trim() || "{}");
      if (!isFields(settings)) throw new Error("it is not a JSON object");
      const { hooks = {}, disableAllHooks, ...others } = filled(settings);
      if (!isFields(hooks)) throw new Error('"hooks" is not an object');
      if (typeof disableAllHooks === "boolean") disabledBy = disableAllHooks ? file : undefined;
      else if (disableAllHooks !== undefined) report('"disableAllHooks" is ignored, because it is not true or false');
      for (const key of Object.keys(others)) {
        const isAboutHooks = /hook/i.test(key) || CLAUDE_EVENTS.has(key);
        const gap = SETTING_GAPS.get(key) ?? (isAboutHooks ? "it is not a known setting" : undefined);
        if (gap && (key !== "env" || Object.keys(hooks).length > 0)) report(`"${key}" is ignored: ${gap}`);
      }
      for (const [name, groups] of Object.entries(filled(hooks)))
        found.hooks.push(...readEvent(name, groups, (gap) => report(`${name}: ${gap}`)).map((it) => ({ ...it, root })));
    } catch (error) {
      found.problems.push(`${file}: its hooks cannot be read: ${messageOf(error)}`);
    }
  }
  if (disabledBy)
    return { ...found, hooks: [], gaps: [`${disabledBy}: "disableAllHooks" turns off the hooks in .claude.`] };
  return { ...found, gaps: [...new Set(found.gaps)] };
}

function readEvent(claudeEvent: string, groups: unknown, report: Report): ExternalHook[] {
  if (Array.isArray(groups) && groups.length === 0) return [];
  const known = CLAUDE_EVENTS.get(claudeEvent);
  if (!known) return skip(report, "its hooks never run, because Cline has no such event");
  if (!Array.isArray(groups)) return skip(report, "its hooks never run, because it is not a list");
  if (known.gap) report(known.gap);
  return groups.flatMap((group: unknown) => {
    const { matcher, hooks, ...others } = isFields(group) ? filled(group) : ({} as Fields);
    if (!Array.isArray(hooks)) return skip(report, 'an entry never runs, because it has no list of "hooks"');
    for (const key of Object.keys(others)) report(`"${key}" is ignored: it is not a known key beside "matcher"`);
    if (matcher !== undefined && typeof matcher !== "string")
      return skip(report, 'an entry never runs, because its "matcher" is not text');
    if (matcher !== undefined && !isUsable(matcher, known, report)) return [];
    return hooks
      .flatMap((handler) => readHandler(handler, known, report))
      .flatMap((handler) =>
        known.at.map(
          (event): ExternalHook => ({
            ...handler,
            event,
            claudeEvent,
            format: "claude",
            matcher: known.matches && matcher,
          }),
        ),
      );
  });
}

function skip(report: Report, why: string): never[] {
  report(why);
  return [];
}

/** Whether a tool can have this name here. Claude Code's own are capitalised, and an MCP tool's has three parts. */
const canBeCalled = (name: string) =>
  CLAUDE_TOOLS.includes(name) || (name.startsWith("mcp__") ? name.split("__").length > 2 : !/^[A-Z][^_]*$/.test(name));

function isUsable(matcher: string, { matches }: ClaudeEvent, report: Report): boolean {
  if (!matches) {
    if (matcher !== "*") report(`the matcher "${matcher}" is ignored: this event takes none`);
    return true;
  }
  try {
    const test = matcherTest(matcher);
    const never =
      matches === "tools"
        ? namesIn(matcher)?.filter((name) => !canBeCalled(name))
        : (namesIn(matcher)?.filter((name) => !matches.includes(name)) ?? (matches.some(test) ? [] : [matcher]));
    if (never?.length) report(`the matcher "${matcher}" never meets ${never.join(" or ")} in Cline`);
    return true;
  } catch (error) {
    report(`the hooks of the matcher "${matcher}" never run: ${messageOf(error)}`);
    return false;
  }
}

type Handler = Pick<ExternalHook, "command" | "timeoutSeconds" | "condition" | "args" | "shell" | "inBackground">;

function readHandler(handler: unknown, { matches }: ClaudeEvent, report: Report): Handler[] {
  if (!isFields(handler)) return skip(report, "a hook never runs, because it is not an object");
  const { type = "command", command, args, shell, timeout, if: condition, ...others } = filled(handler);
  if (type !== "command")
    return skip(report, `a hook of type ${JSON.stringify(type)} never runs, because only commands can be run`);
  if (typeof command !== "string") return skip(report, 'a hook never runs, because it has no "command"');
  const never = (why: string) => skip(report, `\`${command}\` never runs, because ${why}`);
  if (args !== undefined && !(Array.isArray(args) && args.every((it) => typeof it === "string")))
    return never('"args" is not a list of text');
  if (shell !== undefined && shell !== "bash" && shell !== "powershell")
    return never('"shell" is neither bash nor powershell');
  if (condition !== undefined) {
    if (matches !== "tools") return never('"if" holds only for a tool call');
    const rule = typeof condition === "string" ? splitCondition(condition) : undefined;
    if (!rule) return never(`its "if", ${JSON.stringify(condition)}, is not one rule that can be judged here`);
    if (!/^mcp__|\*/.test(rule.tool) && !canBeCalled(rule.tool))
      return never(`its "if" names ${rule.tool}, which Cline does not have`);
  }
  const about = (key: string, gap: string) => report(`"${key}" of \`${command}\`: ${gap}`);
  for (const [key, value] of Object.entries(others))
    if (value !== false || !HANDLER_GAPS.has(key)) about(key, HANDLER_GAPS.get(key) ?? "it is not a known key");
  const inBackground = others.async === true || others.asyncRewake === true;
  const timeoutSeconds = Number(timeout) > 0 ? Number(timeout) : undefined;
  if (timeout !== undefined && !timeoutSeconds) about("timeout", "it is not a number of seconds");
  else if (timeoutSeconds && inBackground) about("timeout", "a hook in the background has no time limit");
  else if (timeoutSeconds && timeoutSeconds > DEFAULT_HOOK_SECONDS)
    about("timeout", `hooks.timeoutSeconds comes first (${DEFAULT_HOOK_SECONDS} s, and ${MAX_HOOK_SECONDS} s at most)`);
  return [{ command, args, shell, timeoutSeconds, inBackground, condition: condition as string | undefined }];
}
