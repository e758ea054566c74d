import type { Call } from "./steps.ts";

const HASHED_CHARS = 200;

// Ids come from content and not from position, so that they outlast a compaction by Cline.

/** Some providers number their calls anew in each reply, so the call's own id is not enough. */
export function callId({ use }: Call): string {
  return textId(`${use.id} ${use.name} ${JSON.stringify(use.input)}`);
}

/** FNV-1a of the length and both ends. A recall returns everything that has the id, so a collision loses nothing. */
export function textId(text: string): string {
  const ends = text.length > HASHED_CHARS * 2 ? text.slice(0, HASHED_CHARS) + text.slice(-HASHED_CHARS) : text;
  let hash = 0x811c9dc5 ^ text.length;
  for (let index = 0; index < ends.length; index++) hash = Math.imul(hash ^ ends.charCodeAt(index), 0x01000193);
  return `f${(hash >>> 0).toString(36)}`;
}
