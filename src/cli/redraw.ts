import { styleText } from "node:util";
import { createLogUpdate } from "log-update";
import type { RunReader } from "../app/reading/run-reader.ts";
import type { Run } from "../ledger/run.ts";
import { type TableStyle, type Tone, tableOf } from "../view/table.ts";

const COLOURS = { busy: "cyan", asking: "yellow", good: "green", bad: "red", quiet: "dim" } as const;

export function canRedraw(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== "dumb";
}

/** Colour and width only on a terminal. `styleText` heeds NO_COLOR. */
export function styleFor(stream: NodeJS.WriteStream): TableStyle {
  const paint = (tone: Tone, text: string) => styleText(COLOURS[tone], text, { stream });
  return { command: "crew", paint, width: stream.isTTY ? stream.columns || 80 : undefined };
}

/** Hiding the cursor would take a signal handler, and a kill would leave it hidden. */
export function openFrame(stream: NodeJS.WriteStream) {
  return createLogUpdate(stream, { showCursor: true });
}

/** The fullest table of the runs that the terminal has lines for. */
export function fittedTable(
  reader: RunReader,
  runs: readonly Run[],
  stream: NodeJS.WriteStream,
  withAsks = true,
): string[] {
  const height = (stream.rows || 24) - 4;
  for (let room = height; ; room = Math.floor(room * 0.7)) {
    const rows = reader.tree(runs, Math.max(1, room));
    if (rows.length < height || room <= 1) return tableOf(rows, { ...styleFor(stream), withAsks });
  }
}
