import { oneLine } from "../text/clip.ts";
import { fitting, pageOf, RESULT_ROOM } from "../text/paging.ts";
import { type AnsweredCall, type Exchange, exchangesOf, wordsOf } from "./exchanges.ts";
import { callId, textId } from "./ids.ts";
import { isEntry, type Message } from "./messages.ts";
import { describeCall } from "./record.ts";
import { attachedOrSaid } from "./stubs.ts";

const RECALL_TOOL = "recall_output";
const MOST_MATCHES = 30;
const AROUND_MATCH = 100;

interface StoredOutput {
  id: string;
  /** The id that the provider gave the call. */
  alias?: string;
  what: string;
  text: string;
}

export interface RecallInput {
  id?: string;
  query?: string;
  offset?: number;
}

/** Reads from the whole history, so it needs no store of its own, and does not depend on what is folded now. */
export function recall(history: readonly Message[], { id, query, offset = 0 }: RecallInput): object {
  const items = exchangesOf(history).flatMap(storedOutputsOf);
  if (id) return read(items, id, offset);
  if (query?.trim()) return search(items, query, offset);
  throw new Error("Give an id from a folded note, or a query.");
}

function read(items: readonly StoredOutput[], id: string, offset: number): object {
  const texts = new Set(items.filter((item) => item.id === id || item.alias === id).map(({ text }) => text));
  if (texts.size === 0) throw new Error(`Nothing in this conversation has the id "${id}". Find it by query.`);
  const text = [...texts].join("\n\n=== A later item with the same id ===\n");
  return { ...pageOf(text, offset, RESULT_ROOM - 100), length: text.length };
}

function search(items: readonly StoredOutput[], query: string, offset: number): object {
  const pattern = (words: string) => new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const phrase = pattern(query.trim());
  const words = query.trim().split(/\s+/).map(pattern);
  const found = items
    .filter(({ what, text }) => !what.startsWith(RECALL_TOOL) && words.every((word) => word.test(text)))
    .map((item) => ({ item, exactly: item.text.search(phrase) }))
    .reverse()
    .sort((a, b) => Number(a.exactly === -1) - Number(b.exactly === -1));
  const rows = found.slice(offset, offset + MOST_MATCHES).map(({ item: { id, what, text }, exactly }) => {
    const at = Math.max(0, (exactly === -1 ? text.search(words[0] as RegExp) : exactly) - AROUND_MATCH);
    return { id, what, offset: at, excerpt: oneLine(text.slice(at), AROUND_MATCH * 3).toWellFormed() };
  });
  const matches = fitting(rows, RESULT_ROOM - 200);
  const next = offset + matches.length;
  return {
    text: `${found.length} found, best and newest first. Give an id to read one, from its offset or the start.`,
    matches,
    ...(next < found.length && { nextOffset: next }),
  };
}

function storedOutputsOf(exchange: Exchange): StoredOutput[] {
  const words = (what: string, text = ""): StoredOutput[] => (text ? [{ id: textId(text), what, text }] : []);
  if (exchange.kind === "said")
    return words(exchange.block.type === "file" ? "attachment" : "message", attachedOrSaid(exchange.block));
  return [
    ...words("your reasoning", wordsOf(exchange, "thinking")),
    ...words("your reply", wordsOf(exchange)),
    ...exchange.calls.map((call) => ({
      id: callId(call),
      alias: call.use.id,
      what: describeCall(call),
      text: transcriptOf(call),
    })),
  ];
}

/** The call and its result. Texts stand as they are, and not as JSON, so that they can be searched and copied. */
function transcriptOf({ use, result, outputs }: AnsweredCall): string {
  const results = outputs.map(
    ({ value }) => `--- ${result?.is_error ? "error" : "result"} ---\n${spelledOut(value, isEntry(value))}`,
  );
  return [`--- ${use.name} ---\n${spelledOut(use.input, true)}`, ...results].join("\n");
}

function spelledOut(value: unknown, byField: boolean): string {
  if (typeof value === "string") return value;
  if (!byField || typeof value !== "object" || value === null) return JSON.stringify(value) ?? "";
  return Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([key, field]) => {
      const text = spelledOut(field, false);
      return `${key}:${text.includes("\n") ? "\n" : " "}${text}`;
    })
    .join("\n");
}
