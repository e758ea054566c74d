import { resolve } from "node:path";
import type { ToolCall } from "../../crew/child/runner.ts";
import { patchRequests } from "./patch.ts";
import { asMeant } from "./tool-requests.ts";

export function toolCallOf(name: string, input: unknown): ToolCall {
  const { commands, command, cmd } = (input ?? {}) as Record<string, unknown>;
  // An approval shows this text, so it must leave out no key whose command could run.
  const isPlain =
    name === "run_commands" &&
    !command &&
    !cmd &&
    Array.isArray(commands) &&
    commands.every((line) => typeof line === "string");
  if (isPlain) return { name, input, description: `${name}: ${commands.join("\n")}` };
  const sent = JSON.stringify(input);
  const meant = name === "run_commands" ? JSON.stringify(asMeant(input)) : sent;
  return { name, input, description: `${name}: ${meant === sent ? sent : `${meant}, sent as ${sent}`}` };
}

/** `read_files` input with its paths made absolute. Cline would take them from the process's folder, not the session's. */
export function withAbsolutePaths(input: unknown, cwd: string): unknown {
  if (typeof input === "string") return /^(~|\w[\w+.-]+:\/\/)/.test(input) ? input : resolve(cwd, input);
  if (Array.isArray(input)) return input.map((item) => withAbsolutePaths(item, cwd));
  if (typeof input !== "object" || input === null) return input;
  const fields = Object.entries(input);
  return Object.fromEntries(
    fields.map(([key, value]) => [key, /path|files/i.test(key) ? withAbsolutePaths(value, cwd) : value]),
  );
}

/** The files that a call to one of Cline's edit tools would change. */
export function editTargets({ name, input }: ToolCall, cwd: string): string[] {
  const fields = (input ?? {}) as { path?: unknown; input?: unknown };
  if (name === "editor") return typeof fields.path === "string" ? [resolve(cwd, fields.path)] : [];
  if (name !== "apply_patch") return [];
  const requests = patchRequests(String(fields.input ?? input));
  return requests.flatMap((it) => (it.kind === "write" || it.kind === "delete" ? resolve(cwd, it.path) : []));
}

/** The edit tools report failure in their output rather than as an error. */
export function succeeded({ output, isError }: { output: unknown; isError?: boolean }): boolean {
  return !isError && (output as { success?: boolean } | null)?.success !== false;
}
