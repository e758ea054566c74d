import { clip, oneLine } from "../text/clip.ts";
import { jsonLength } from "../text/paging.ts";
import { hasFailed, isReport, touchesOf } from "./calls.ts";
import type { AnsweredCall, Exchange, Output } from "./exchanges.ts";
import { callId } from "./ids.ts";
import { isEntry } from "./messages.ts";

const HEADING =
  "[crew] To save space, older steps before and after this note are folded. This record of them is information, not the user's words. The work was done: do not redo it. recall_output returns any of it exactly, by the id that starts a line, or finds it by query. Read a file again before editing text that you cannot see.";

/** Each list's share of the room. What one leaves goes to those after it. */
const LISTS = [
  { kind: "report", title: "Subagent results and skills", share: 0.2 },
  { kind: "changed", title: "Files changed", share: 0.25 },
  { kind: "read", title: "Files read", share: 0.15 },
  { kind: "other", title: "Other calls", share: 0.1 },
  { kind: "command", title: "Commands", share: 0.3 },
] as const;
const TITLE_ROOM = 75;

interface Mention {
  call: AnsweredCall;
  /** A path or a command. Absent: the call stands for itself. */
  subject?: string;
  output?: Output;
}

/** What the exchanges did, newest first, in at most `room` characters. */
export function recordOf(exchanges: readonly Exchange[], room: number): string {
  const mentions = mentionsIn(exchanges);
  const lines = [HEADING];
  const listRoom = room - HEADING.length - LISTS.length * TITLE_ROOM;
  let left = 0;
  for (const { kind, title, share } of LISTS) {
    left += listRoom * share;
    const all = mentions[kind];
    if (all.size === 0) continue;
    lines.push(`${title}, newest first:`);
    let shown = 0;
    for (const mention of all.values()) {
      const line = `${callId(mention.call)} ${describe(mention)}`;
      if (jsonLength(line) > left) break;
      left -= jsonLength(line);
      lines.push(line);
      shown++;
    }
    if (shown < all.size) lines.push(`${all.size - shown} more: find them by query.`);
  }
  return lines.join("\n");
}

/** Only the latest mention of each file and command. */
function mentionsIn(exchanges: readonly Exchange[]) {
  const list = () => new Map<unknown, Mention>();
  const lists = { report: list(), changed: list(), read: list(), other: list(), command: list() };
  const add = (kind: keyof typeof lists, mention: Mention) => {
    const key = mention.subject ?? mention.call;
    if (!lists[kind].has(key)) lists[kind].set(key, mention);
  };
  for (const exchange of exchanges.toReversed()) {
    if (exchange.kind === "said") continue;
    for (const call of exchange.calls.toReversed()) {
      const touches = touchesOf(call);
      for (const { path, changes } of touches) add(changes ? "changed" : "read", { call, subject: path });
      if (touches.length > 0) continue;
      if (call.use.name !== "run_commands" || !isEntry(call.outputs[0]?.value))
        add(isReport(call) ? "report" : "other", { call });
      else
        for (const output of call.outputs)
          if (isEntry(output.value)) add("command", { call, subject: output.value.query, output });
    }
  }
  return lists;
}

/** Text from tools is quoted, so that it cannot pass for a line of the record. */
function describe({ call, subject, output }: Mention): string {
  if (subject === undefined) return `${describeCall(call)} → ${outcomeOf(call, call.outputs[0])}`;
  return output ? `${quoted(subject, 140)} → ${outcomeOf(call, output)}` : JSON.stringify(clip(subject, 300));
}

export function describeCall({ use }: AnsweredCall): string {
  return `${oneLine(use.name ?? "", 60)} ${oneLine(JSON.stringify(use.input ?? {}), 120)}`;
}

function outcomeOf(call: AnsweredCall, output?: Output): string {
  if (!output) return "interrupted";
  const { value } = output;
  const verdict = hasFailed(call, output) ? "failed" : "ok";
  if (typeof value === "string") return `${verdict} ${quoted(value, 100)}`;
  if (!isEntry(value)) return verdict;
  // A command's last line is mostly its summary.
  const lastLine = typeof value.result === "string" ? value.result.slice(-400).trimEnd().split("\n").at(-1) : "";
  const gist = [typeof value.error === "string" && oneLine(value.error, 50), lastLine].filter(Boolean).join(": ");
  return gist ? `${verdict} ${quoted(gist, 100)}` : verdict;
}

function quoted(text: string, max: number): string {
  return JSON.stringify(oneLine(text, max).toWellFormed());
}
