import { sep } from "node:path";
import type { Message } from "../../context/messages.ts";
import { parseJson } from "../../system/attempt.ts";
import { oneLine } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";
import { type TranscriptEntry, transcriptEntriesOf } from "./transcript.ts";

const SUBJECT_CHARS = 300;
const SELF_EVIDENT = /^(path|files|file_paths|commands?|quer(y|ies)|url|name|question)$/;

export interface TranscriptLine extends TranscriptEntry {
  /** What a call is about, in brief. */
  subject?: string;
  /** What an edit tool was asked to change, as lines of a diff. */
  edit?: string;
}

export function withoutRoot(text: string, root: string): string {
  return text.replaceAll(root + sep, "");
}

/** A transcript with each call laid out for reading. `root` is the folder that the run works in. */
export function transcriptLinesOf(messages: readonly Message[], root: string): TranscriptLine[] {
  return transcriptEntriesOf(messages).map((entry) => {
    if (entry.kind !== "call") return { ...entry, text: plain(entry.text) };
    const fields = entry.text.startsWith("{") ? parseJson<Record<string, unknown>>(entry.text) : undefined;
    const named = fields && leavesOf(fields.path ?? fields.label ?? fields).join("  ");
    return {
      ...entry,
      text: fields ? Object.entries(fields).map(describeField).join("\n") : entry.text,
      subject: oneLine(withoutRoot(named ?? entry.text, root), SUBJECT_CHARS),
      edit: fields && editOf(entry.tool, fields),
    };
  });
}

/** Other values keep their field's name, because redaction knows a password only by that. */
function leavesOf(value: unknown, name = "path"): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, name));
  if (typeof value === "object") return Object.entries(value ?? {}).flatMap(([key, inner]) => leavesOf(inner, key));
  return [SELF_EVIDENT.test(name) ? String(value) : `${name}: ${JSON.stringify(value)}`];
}

function describeField([name, value]: [string, unknown]): string {
  return typeof value === "string" && value.includes("\n") ? `${name}:\n${value}` : `${name}: ${JSON.stringify(value)}`;
}

function editOf(tool: string | undefined, { old_text, new_text, input }: Record<string, unknown>): string | undefined {
  if (tool === "apply_patch" && typeof input === "string") return input.replaceAll("\r\n", "\n");
  if (tool !== "editor") return undefined;
  const marked = (mark: string, text: unknown) =>
    typeof text === "string" && text
      ? text
          .replace(/\r?\n$/, "")
          .split(/\r?\n/)
          .map((line) => mark + line)
      : [];
  return [...marked("-", old_text), ...marked("+", new_text)].join("\n");
}
