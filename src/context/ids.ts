const HASHED_CHARS = 200;
/** Mistral's rule is the strictest: exactly this many letters and digits. */
const PORTABLE_CHARS = 9;
const PORTABLE = /^(f[0-9a-z]{1,7})[A-Z]+$/;

interface Use {
  id?: string;
  name?: string;
  input?: unknown;
}

// Ids come from content and not from position, so that they outlast a compaction by Cline.

/** Some providers number their calls anew in each reply, so the call's own id is not enough. */
export function callId({ use }: { use: Use }): string {
  return PORTABLE.exec(use.id ?? "")?.[1] ?? textId(`${use.id} ${use.name} ${JSON.stringify(use.input)}`);
}

/** An id for a call that every provider accepts, that is not among `taken`, and that gives the same `callId`. */
export function portableCallId(use: Use, taken: ReadonlySet<string>): string {
  const start = callId({ use });
  for (let count = 0; ; count++) {
    const letters = count.toString(26).replace(/./g, (digit) => String.fromCharCode(65 + Number.parseInt(digit, 26)));
    const id = start + letters.padStart(PORTABLE_CHARS - start.length, "A");
    if (!taken.has(id)) return id;
  }
}

/** FNV-1a of the length and both ends. A recall returns everything that has the id, so a collision loses nothing. */
export function textId(text: string): string {
  const ends = text.length > HASHED_CHARS * 2 ? text.slice(0, HASHED_CHARS) + text.slice(-HASHED_CHARS) : text;
  let hash = 0x811c9dc5 ^ text.length;
  for (let index = 0; index < ends.length; index++) hash = Math.imul(hash ^ ends.charCodeAt(index), 0x01000193);
  return `f${(hash >>> 0).toString(36)}`;
}
