import { resolve } from "node:path";
import type { ToolCall } from "../crew/runner.ts";

export function toolCallOf(name: string, input: unknown): ToolCall {
  const commands = (input as { commands?: unknown } | null)?.commands;
  const isPlain =
    name === "run_commands" && Array.isArray(commands) && commands.every((line) => typeof line === "string");
  return { name, input, description: `${name}: ${isPlain ? commands.join("\n") : JSON.stringify(input)}` };
}

/** Every string in a call's input, whichever of its many shapes the model used. */
export function wordsIn(input: unknown): string {
  return typeof input === "object" && input !== null ? Object.values(input).map(wordsIn).join(" ") : String(input);
}

/** The files that a call to one of Cline's edit tools would change. */
export function editTargets({ name, input }: ToolCall, cwd: string): string[] {
  const fields = (input ?? {}) as { path?: unknown; input?: unknown };
  if (name === "editor") return typeof fields.path === "string" ? [resolve(cwd, fields.path)] : [];
  if (name !== "apply_patch") return [];
  const headers = String(fields.input ?? input).matchAll(/^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...headers].map(([, path = ""]) => resolve(cwd, path.trim()));
}

/** The edit tools report failure in their output rather than as an error. */
export function succeeded({ output, isError }: { output: unknown; isError?: boolean }): boolean {
  return !isError && (output as { success?: boolean } | null)?.success !== false;
}
