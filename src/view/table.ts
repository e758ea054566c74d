import stringWidth from "string-width";
import type { RunSummary } from "../app/reading/summary.ts";
import type { TreeRow } from "../app/reading/tree.ts";
import { shortId } from "../crew/run-id.ts";
import { clip, oneLine, printable } from "../text/clip.ts";
import { counted, dollars, duration, tokenCount } from "../text/figures.ts";
import { plain } from "../text/plain.ts";
import { describeApproval } from "./approval.ts";
import { forecastIn } from "./forecast.ts";
import { describeNextStep } from "./next-step.ts";

export type Tone = "busy" | "asking" | "good" | "bad" | "quiet";

export interface TableStyle {
  /** Absent: lines are not fitted. */
  width?: number;
  paint?(tone: Tone, text: string): string;
  /** What the user types before `approve`. */
  command: string;
  /** Off where the approvals are put to the user in another way. */
  withAsks?: boolean;
}

const TONES: Record<string, Tone> = {
  running: "busy",
  waiting: "asking",
  completed: "good",
  done: "good",
  queued: "quiet",
  pending: "quiet",
  skipped: "quiet",
  stopped: "quiet",
  denied: "quiet",
};
const HEADINGS = ["ID", "RUN", "STATE", "TIME", "TOKENS", "COST", "ACTIVITY"];
const KINDS = { agent: "", run: "command", approve: "gate" };
const STATE = 2;
const LABEL_CHARS = 32;
const CAUSE_CHARS = 200;
const QUESTION_CHARS = 2_000;
const LEAST_ACTIVITY = 12;

/** The rows as aligned lines, then what waits for the user. Nothing in them can drive a terminal. */
export function tableOf(
  rows: readonly TreeRow[],
  { width = 240, paint = (_, text) => text, command, withAsks = true }: TableStyle,
): string[] {
  const body = rows.map(cellsOf);
  const widths = HEADINGS.slice(0, -1).map((heading, column) =>
    body.reduce((widest, cells) => Math.max(widest, stringWidth(cells[column] ?? "")), heading.length),
  );
  const room = Math.max(LEAST_ACTIVITY, width - widths.reduce((sum, columns) => sum + columns + 2, 1));
  const lineOf = (cells: readonly string[]) => {
    const padded = widths.map((columns, column) => {
      const cell = cells[column] ?? "";
      const gap = " ".repeat(columns - stringWidth(cell));
      if (column === STATE && cells !== HEADINGS) return paint(TONES[cell] ?? "bad", cell) + gap;
      return column > STATE ? gap + cell : cell + gap;
    });
    return [...padded, oneLine(cells[widths.length] ?? "", room)].join("  ").trimEnd();
  };
  const runs = rows.flatMap((row) => ("run" in row ? row.run : []));
  const asks = runs.flatMap((run) => [...(withAsks ? askOf(run, command) : []), ...questionOf(run, command)]);
  const resumes = runs.flatMap((run) => resumeOf(run, command));
  return [
    paint("quiet", lineOf(HEADINGS)),
    ...body.map(lineOf),
    ...asks.flatMap((ask) => ["", paint("asking", ask)]),
    ...(resumes.length > 0 ? ["", ...resumes] : []),
  ];
}

/** Why a top-level run ended before its work was done, and how to go on with it. */
export function resumeOf({ label, status, parentId, next }: RunSummary, command: string): string[] {
  if (!next || parentId) return [];
  const name = oneLine(plain(label), LABEL_CHARS);
  if (status === "interrupted") return [`${name} was interrupted. ${describeNextStep(next, command)}`];
  const cause = oneLine(plain(next.cause.split("\n")[0] ?? ""), CAUSE_CHARS);
  return [`${name}: ${cause}`, `  ${describeNextStep(next, command)}`];
}

function cellsOf(row: TreeRow): string[] {
  const indented = (label: string) => "  ".repeat(row.depth) + oneLine(plain(label), LABEL_CHARS);
  if ("leftOut" in row) return ["", indented(`and ${row.leftOut} more`)];
  if ("step" in row) {
    const { name, status, endedBy, done, jobs, round } = row.step;
    const facts = [
      KINDS[row.step.kind],
      jobs > 1 && `${done} of ${jobs} done`,
      round > 0 && `round ${round + 1}`,
      forecastIn(row.step),
    ];
    return ["", indented(name), endedBy ?? status, "", "", "", facts.filter(Boolean).join(", ")];
  }
  const { run } = row;
  const cost = run.unpriced && run.cost === 0 ? "?" : dollars(run);
  return [
    shortId(run.id),
    indented(run.label),
    run.endedBy ?? run.status,
    duration(run.elapsedMs),
    tokenCount(run.tokens),
    cost,
    plain([run.worker && `on ${run.worker}`, activityOf(run)].filter(Boolean).join(": ")),
  ];
}

function activityOf({ request, activity, next, worktree, undone, unread, verification }: RunSummary): string {
  if (request) return request.kind === "question" ? `asks: ${request.text}` : "needs approval";
  const messages = unread && `${counted(unread, "message")} ${next ? "not delivered" : "waiting"}`;
  const whereabouts = [
    (worktree === "unmerged" || worktree === "unchosen") && worktree,
    worktree === "lost" && "worktree deleted",
  ];
  const facts =
    activity === undefined
      ? [...whereabouts, undone && "undone", next?.cause ?? verification?.verdict.replace("_", " ")]
      : [activity];
  return [messages, ...facts].filter(Boolean).join(". ");
}

/** What the user is asked to approve is never shortened, and nothing in it is hidden. */
export function askOf({ label, request }: RunSummary, command: string): string[] {
  if (request?.kind !== "approval") return [];
  return [printable(`${label} ${describeApproval(request, command)}`)];
}

/** A detached run's question waits without end, and may have nobody but the user to answer it. */
export function questionOf({ id, label, request, detached, parentId }: RunSummary, command: string): string[] {
  if (request?.kind !== "question" || !detached || parentId) return [];
  const text = clip(request.text, QUESTION_CHARS).replace(/^/gm, "  | ");
  return [plain(`${label} waits for an answer:\n${text}\n  ${command} send ${id} "ANSWER"`)];
}
