import type { TranscriptLine } from "../app/reading/lines.ts";
import { causeOf } from "../app/reading/next-step.ts";
import type { News } from "../app/reading/run-reader.ts";
import type { RunSummary } from "../app/reading/summary.ts";
import { shortId } from "../crew/run-id.ts";
import { clip, oneLine, printable } from "../text/clip.ts";
import { duration, spending } from "../text/figures.ts";
import { plain } from "../text/plain.ts";
import { userEndingOfRun } from "../workflow/run/user-endings.ts";
import { describeApproval } from "./approval.ts";
import { describeNextStep } from "./next-step.ts";

const MARKS = { prompt: ">", reply: "<", thinking: "~", call: "$", result: " " };
/** The events that a log is no better for. */
const QUIET = ["queued", "tool", "kept"];
/** The events that hold a table, and how each begins. */
const TABLES: Record<string, string> = { pilot: "the pilot of", attempts: "the attempts at" };

export function headlineOf(summary: RunSummary): string {
  const { label, id, status, model, elapsedMs, endedBy, next } = summary;
  const line = `${label} (${id}): ${endedBy ?? status}${summary.undone ? ", undone" : ""}, ${duration(elapsedMs)}, ${spending(summary)}, ${model}${summary.worker ? `, on ${summary.worker}` : ""}`;
  return plain([line, next?.cause, next && describeNextStep(next)].filter(Boolean).join("\n"));
}

/** Every line is marked or indented, so that no output can pass for another kind of entry. */
export function describeEntry(line: TranscriptLine, mostLines = Infinity): string {
  const { kind, tool, subject, edit, failed } = line;
  const text =
    tool === "editor" || tool === "read_files" ? [subject ?? line.text, edit].filter(Boolean).join("\n") : line.text;
  const lines = plain(`${kind === "call" ? `${tool}: ` : ""}${failed ? "(failed) " : ""}${text}`.trimEnd()).split("\n");
  const shown = mostLines === Infinity ? lines : lines.slice(0, mostLines).map((part) => clip(part, 300));
  if (lines.length > shown.length) shown.push(`… ${lines.length - shown.length} more lines`);
  return `${MARKS[kind]} ${shown.join("\n  ")}`;
}

export const hasTable = ({ type }: News) => type in TABLES;

/** A line for an event that is news. */
export function describeEvent({ runId, label, type, detail, request }: News): string | undefined {
  if (QUIET.includes(type)) return undefined;
  const subject = `${plain(label)} (${shortId(runId)})`;
  if (request?.kind === "approval") return printable(`${subject}: ${describeApproval(request, "crew")}`);
  if (type in TABLES) return `${subject}: ${TABLES[type]} ${plain(detail).replaceAll("\n", "\n  ")}`;
  return `${subject}: ${userEndingOfRun(type, detail) ?? type}${detail && `${type === "check" ? "" : ":"} ${oneLine(plain(causeOf(detail)), 300)}`}`;
}
