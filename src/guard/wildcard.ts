import picomatch from "picomatch";
import { Unreadable } from "./action.ts";

const TOKEN = /\\[\s\S]|\[[!^]?\]?(?:\[:\w+:\]|[^\]/]){0,64}\]|[\s\S]/g;
const LONGEST_PATTERN = 4096;
const MAX_EXTGLOB_STARS = 4;

type Token = "*" | ((character: string) => boolean);

export const escapeWildcards = (text: string): string => text.replace(/[\\*?[\]()]/g, "\\$&");

/** A shell pattern as a test. It never backtracks past one star, so no pattern can stall the guard. */
export function wildcard(pattern: string): (text: string) => boolean {
  if (pattern.length > LONGEST_PATTERN) throw new Unreadable(`a pattern in it has over ${LONGEST_PATTERN} characters`);
  if (/(?<!\\)[!@+?*]\(/.test(pattern) && pattern.split(/[*+]/).length <= MAX_EXTGLOB_STARS)
    return picomatch(pattern, { dot: true });
  const tokens = (pattern.match(TOKEN) ?? []).map(tokenOf);
  return (text) => {
    let [at, next, star, resume] = [0, 0, -1, 0];
    while (at < text.length) {
      const token = tokens[next];
      if (token === "*") [star, resume] = [next++, at];
      else if (token?.(text.charAt(at))) [at, next] = [at + 1, next + 1];
      else if (star === -1) return false;
      else [at, next] = [++resume, star + 1];
    }
    return tokens.slice(next).every((token) => token === "*");
  };
}

function tokenOf(text: string): Token {
  if (text === "*") return "*";
  if (text === "?") return () => true;
  if (text.length > 2) return picomatch(text.replace(/^\[!/, "[^"), { dot: true, posix: true });
  const wanted = text.at(-1);
  return (character) => character === wanted;
}
