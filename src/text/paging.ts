/** Cline cuts the middle out of a tool result whose JSON is longer than 8,000 characters. */
export const RESULT_ROOM = 7_600;

export interface Page {
  text: string;
  /** Absent on the last page. */
  nextOffset?: number;
}

export function jsonLength(value: unknown): number {
  return JSON.stringify(value).length;
}

/** The longest part of `text` from `offset` that takes at most `room` characters once it is JSON. */
export function pageOf(text: string, offset = 0, room = RESULT_ROOM): Page {
  if (offset > text.length)
    throw new Error(`offset ${offset} is past the end: the text has ${text.length} characters.`);
  let end = offset;
  let used = 0;
  for (const character of text.slice(offset, offset + room + 1)) {
    used += jsonLength(character) - 2;
    if (used > room) break;
    end += character.length;
  }
  return { text: text.slice(offset, end), ...(end < text.length && { nextOffset: end }) };
}

/** The leading items that take at most `room` characters as JSON. */
export function fitting<T>(items: readonly T[], room: number): T[] {
  let used = 0;
  const overflow = items.findIndex((item) => {
    used += jsonLength(item) + 1;
    return used > room;
  });
  return items.slice(0, overflow === -1 ? undefined : overflow);
}
