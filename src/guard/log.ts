import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../system/attempt.ts";
import { isMissing } from "../system/errors.ts";
import { oneLine } from "../text/clip.ts";
import { redact } from "./redact.ts";

const MAX_LOG_BYTES = 2 << 20;

export interface LogEntry {
  at: string;
  /** `granted`: the user allowed it once. `problem`: a policy file or another hook is at fault. */
  kind: "deny" | "ask" | "granted" | "problem" | "event";
  by: "plugin" | "subagent" | "hook";
  session: string;
  workspace: string;
  rule?: string;
  text: string;
}

/** Lines of JSON, not a table of the ledger: the file hook must start fast, and on a Node without SQLite. */
export class GuardLog {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A log that cannot be written changes no verdict. */
  add(entry: Omit<LogEntry, "at">): void {
    const line = JSON.stringify({ at: new Date().toISOString(), ...entry, text: oneLine(redact(entry.text), 600) });
    // Events are many, and must not push decisions out.
    const file = join(this.#folder, entry.kind === "event" ? "events.jsonl" : "decisions.jsonl");
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(file, `${file}.old`);
      appendFileSync(file, `${line}\n`, { mode: 0o600 });
    } catch {}
  }

  /** Oldest first. */
  read(withEvents: boolean): LogEntry[] {
    return ["decisions", ...(withEvents ? ["events"] : [])]
      .flatMap((name) => [`${name}.jsonl.old`, `${name}.jsonl`])
      .flatMap((name) => entriesIn(join(this.#folder, name)))
      .sort((a, b) => a.at.localeCompare(b.at));
  }
}

function entriesIn(file: string): LogEntry[] {
  try {
    return readFileSync(file, "utf8").split("\n").flatMap(parsedLine);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** A crash can leave half a line. */
function parsedLine(line: string): LogEntry[] {
  const entry = parseJson<LogEntry>(line);
  return typeof entry?.at === "string" ? [entry] : [];
}
