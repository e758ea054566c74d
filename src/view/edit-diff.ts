import { diffArrays } from "diff";
import { parseJson } from "../system/attempt.ts";
import { printable } from "../text/clip.ts";

/** Past this many differing lines, the old text is shown as removed whole and the new as added. */
const MOST_EDITS = 500;

export interface DiffLine {
  kind: "heading" | "context" | "added" | "removed";
  /** With its mark. Nothing in it can drive a terminal. */
  text: string;
}

type Fields = Record<string, unknown>;

/**
 * The edit that a waiting call would make, from the text of its request. Nothing where the call is no edit, or holds
 * anything that a diff would leave out: what the user approves is never hidden from them.
 */
export function editDiffOf(requestText: string): DiffLine[] | undefined {
  const [, tool, json = ""] = /^(editor|apply_patch): (.*)$/s.exec(requestText) ?? [];
  const input = parseJson<Fields | string>(json);
  if (!input) return undefined;
  if (tool === "apply_patch") return patchLines(typeof input === "string" ? { input } : input);
  return typeof input === "object" ? editorLines(input) : undefined;
}

function editorLines({ path, old_text, new_text, insert_line, ...rest }: Fields): DiffLine[] | undefined {
  const [before, place] = [old_text ?? "", insert_line ?? undefined];
  if (typeof path !== "string" || typeof before !== "string" || typeof new_text !== "string") return undefined;
  if (Object.keys(rest).length > 0 || (place !== undefined && (before || typeof place !== "number"))) return undefined;
  const how = place !== undefined ? `, inserted at line ${place}` : before ? "" : ", as the whole file";
  // A last line break that only one side has is a change too, and shows as an empty line.
  const isEndAlike = [before, new_text].every((text) => text === "" || text.endsWith("\n"));
  const linesOf = (text: string) => (text === "" ? [] : (isEndAlike ? text.slice(0, -1) : text).split("\n"));
  const [old, next] = [linesOf(before), linesOf(new_text)];
  const changes = diffArrays(old, next, { maxEditLength: MOST_EDITS }) ?? [
    { value: old, removed: true, added: false },
    { value: next, removed: false, added: true },
  ];
  return [
    line("heading", `${path.replaceAll("\n", "\\n")}${how}`),
    ...changes.flatMap(({ value, added, removed }) =>
      value.map((text) =>
        added ? line("added", `+${text}`) : removed ? line("removed", `-${text}`) : line("context", ` ${text}`),
      ),
    ),
  ];
}

function patchLines({ input, ...rest }: Fields): DiffLine[] | undefined {
  if (typeof input !== "string" || Object.keys(rest).length > 0) return undefined;
  const kindOf = (text: string) =>
    text.startsWith("+")
      ? "added"
      : text.startsWith("-")
        ? "removed"
        : /^(\*\*\* |@@)/.test(text)
          ? "heading"
          : "context";
  return input
    .replace(/\n$/, "")
    .split("\n")
    .map((text) => line(kindOf(text), text));
}

function line(kind: DiffLine["kind"], text: string): DiffLine {
  return { kind, text: printable(text.replace(/\r$/, "␍")) };
}
