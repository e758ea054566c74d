import type { Message } from "./messages.ts";

/** Sizes here are characters of JSON, which Cline divides by three for its tokens. */
export const CHARS_PER_TOKEN = 3;
/** About the most that a stub takes. Anything smaller is not worth replacing. */
export const STUB_SIZE = 300;
const IMAGE_CHARS = 1600 * CHARS_PER_TOKEN;
const SAMPLES = 128;
/** The fractional parts of its multiples spread evenly, and keep step with no line length. */
const GOLDEN_RATIO = 0.6180339887;

/** Cline cuts each text in a result to this before it counts or sends it. */
export function resultCap(tool = ""): number {
  return tool === "read_files" || tool === "read" ? 50_000 : 8_000;
}

/** About the length of `value` as JSON, with each text in it cut to `cap`. */
export function sizeOf(value: unknown, cap = Number.POSITIVE_INFINITY): number {
  if (typeof value === "string") return textSize(value, Math.min(value.length, cap));
  if (typeof value !== "object" || value === null) return value === undefined ? 0 : String(value).length;
  let size = 1;
  if (Array.isArray(value)) {
    for (const item of value) size += sizeOf(item, cap) + 1;
    return size;
  }
  const fields = value as Record<string, unknown>;
  if (fields.type === "image") return IMAGE_CHARS;
  for (const key in fields) if (fields[key] !== undefined) size += key.length + 4 + sizeOf(fields[key], cap);
  return size;
}

/** Escapes are counted on a sample, because reading every character would take most of a request's time. */
function textSize(text: string, length: number): number {
  const samples = Math.min(SAMPLES, length >> 4);
  let escapes = 0;
  for (let sample = 1; sample <= samples; sample++) {
    const spread = sample * GOLDEN_RATIO;
    const code = text.charCodeAt(((spread - (spread | 0)) * text.length) | 0);
    if (code === 34 || code === 92) escapes++;
    else if (code < 32) escapes += code === 9 || code === 10 || code === 13 ? 1 : 5;
  }
  return 2 + length + (escapes && Math.round((escapes * length) / samples));
}

/** Cline also counts each message's id, time, model and usage. Only its counting call shows them, so they are assumed. */
export const REPLY_ENVELOPE = 220;
export const BLOCK_ENVELOPE = 80;

/** No less than what folding takes the history to weigh, and quicker to learn. */
export function mostTokensIn(messages: readonly Message[]): number {
  let size = 0;
  for (const { content } of messages)
    size += REPLY_ENVELOPE + sizeOf(content) + BLOCK_ENVELOPE * (typeof content === "string" ? 1 : content.length);
  return size / CHARS_PER_TOKEN;
}
