import { linesMarked, patchSections } from "../formats/patch.ts";
import type { AnsweredCall, Output } from "./exchanges.ts";
import { isEntry } from "./messages.ts";

/** Their results are a subagent's work, or instructions that still hold. */
const REPORTS = new Set([
  "wait_subagents",
  "get_subagent",
  "stop_subagent",
  "spawn_agent",
  "team_run_task",
  "team_await_runs",
  "submit_and_exit",
  "skills",
  "get_skill",
]);

export const isReport = ({ use }: AnsweredCall) => REPORTS.has(use.name ?? "");

/** A call's sight or change of one file. */
export interface FileAccess {
  path: string;
  changes: boolean;
  /** Whether it shows all of the file, so that what came before is out of date. */
  isWhole: boolean;
  /** What a read showed. An edit's text is in its input. */
  output?: Output;
  /** The lines that a read showed. */
  range?: string;
  /** The text that it showed or wrote, and the text that an edit replaced. */
  text?: string;
  replaced?: string;
}

const NONE: readonly FileAccess[] = [];
const asText = (value: unknown) => (typeof value === "string" ? value : undefined);

export function touchesOf(call: AnsweredCall): readonly FileAccess[] {
  const { name, input } = call.use;
  if (name === "read_files") return call.outputs.flatMap(readOf);
  if ((name !== "editor" && name !== "apply_patch") || hasFailed(call, call.outputs[0])) return NONE;
  const { path, old_text, new_text, insert_line, input: patch = input } = (input ?? {}) as Record<string, unknown>;
  if (name === "editor")
    return typeof path === "string"
      ? [
          {
            path,
            changes: true,
            isWhole: !old_text && insert_line == null,
            replaced: asText(old_text),
            text: asText(new_text),
          },
        ]
      : NONE;
  return patchSections(String(patch)).flatMap(({ verb, path, lines: own }, index, all) => {
    if (verb === "Move to") return [];
    const next = all[index + 1];
    const lines = next?.verb === "Move to" ? next.lines : own;
    return {
      path,
      changes: true,
      isWhole: verb !== "Update File",
      replaced: linesMarked("- ", lines),
      text: lines.join("\n"),
    };
  });
}

function readOf(output: Output): FileAccess | [] {
  const { value } = output;
  if (!isEntry(value) || value.success === false) return [];
  const range = /:\d+-(?:\d+|EOF)$/.exec(value.query)?.[0];
  const path = range ? value.query.slice(0, -range.length) : value.query;
  return { path, changes: false, isWhole: !range || range === ":1-EOF", output, range, text: asText(value.result) };
}

/** Cline's tools mostly report a failure inside their result, and the edit tools do so in JSON text. */
export function hasFailed({ result }: AnsweredCall, output?: Output): boolean {
  if (!output || result?.is_error) return true;
  const { value } = output;
  if (typeof value === "string") return value.startsWith('{"error":') || value.slice(-200).includes('"success":false');
  return isEntry(value) && value.success === false;
}
