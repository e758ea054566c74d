import { credentialSpans, knownSpans, SENSITIVE, SHORTEST_KNOWN } from "./secret-spans.ts";

const LONGEST_TEXT = 8_000;
const HIDDEN = "[redacted]";
/** The lines of a patch that name its files. */
const FILE_LINE = /^(?:diff --git |--- "?a\/|\+\+\+ "?b\/|Binary files |(?:rename|copy) (?:from|to) ).*/gm;

/** The start of `text`, with what looks like a credential hidden. */
export function redact(text: string): string {
  return redactWhole(text.slice(0, LONGEST_TEXT)).text;
}

/** All of `text`, with the `known` secrets and what looks like a credential hidden. Its lines stay, and so do a patch's marks. */
export function redactWhole(text: string, known: readonly string[] = []): { text: string; hidden: number } {
  const withoutFiles = text.replace(FILE_LINE, (line) => " ".repeat(line.length));
  const spans = [...credentialSpans(withoutFiles), ...knownSpans(text, known)].sort(([a], [b]) => a - b);
  const kept: string[] = [];
  let end = 0;
  for (const [from, to] of spans) {
    const startsWithMark = text[from - 1] === "\n" && "+-".includes(text.charAt(from));
    if (kept.length === 0 || from > end) kept.push(text.slice(end, startsWithMark ? from + 1 : from));
    end = Math.max(end, to);
  }
  return { text: [...kept, text.slice(end)].join(HIDDEN), hidden: kept.length };
}

const SECRET_NAME = new RegExp(`${SENSITIVE}|^headers$`, "i");

/** The values that settings or an environment hold under a telling name, as they are and as JSON writes them. */
export function secretsIn(settings: unknown): string[] {
  function found(value: unknown, isSecret: boolean): string[] {
    if (typeof value === "string") return isSecret ? [value.trim().replace(/^(bearer|basic) /i, "")] : [];
    return Object.entries(value ?? {}).flatMap(([name, inner]) =>
      /^(OLD)?PWD$|^tokenSource$/.test(name) ? [] : found(inner, isSecret || SECRET_NAME.test(name)),
    );
  }
  const secrets = found(settings, false).filter(({ length }) => length >= SHORTEST_KNOWN);
  return [...new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]))];
}
