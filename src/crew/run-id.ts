import { randomInt } from "node:crypto";

const PREFIX = "crew_";
/** No characters that are easy to confuse, because people and models copy these. */
const ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz";

export function randomCode(length: number): string {
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
}

export function newRunId(): string {
  return PREFIX + randomCode(10);
}

/** A child's Cline session id begins with its run's id, so this also tells a child's session from a parent's. */
export function isRunId(id: string): boolean {
  return id.startsWith(PREFIX);
}

/** People may leave out the prefix. */
export function fullId(typed: string): string {
  const id = typed.trim().toLowerCase();
  return isRunId(id) ? id : PREFIX + id;
}

export function withoutPrefix(id: string): string {
  return id.slice(PREFIX.length);
}

export function shortId(id: string): string {
  return withoutPrefix(id).slice(0, 6);
}
