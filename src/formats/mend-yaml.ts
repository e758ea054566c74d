import { folded } from "../text/suggest.ts";
import { LineError } from "./line-error.ts";
import { fieldNamed, type Shape, shapeOf, shapeUnder } from "./shape.ts";
import { CODE_KEYS, yamlTree } from "./yaml-tree.ts";

/** The keys that hold sentences, in which `#12` is no comment and lines may spill. */
const PROSE = new Set(["description", "task", "instructions", "prompt", "systemprompt", "reason", "safer", "approve"]);
/** Example dialogues in a description look like keys. */
const DIALOGUE = /^\s*(user|assistant|context|examples?|commentary):/i;
const ENTRY = /^( *(?:- +){0,4})("[^"]*"|'[^']*'|[\p{L}\p{N}_*][^:：#"'[\]{}]{0,100})[:：](.*)$/su;
const LOOKS_LIKE_KEY = /^\s*(?:- )?[\w.-]+:(\s|$)/;
const BLOCK_HEADER = /^[|>][-+\d]{0,2}(\s+#.*)?$/;
/** In a sentence, only a `#` after two spaces starts a comment. In code, none in quotes does. */
const BEFORE_COMMENT = {
  prose: /^.*?(?=\s\s#\s|$)/s,
  plain: /^.*?(?=(^|\s)#|$)/s,
  code: /^(?!#)(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S|\s(?!#))*/s,
};

interface Level {
  indent: number;
  shape: Shape;
}

/**
 * Puts quotes around the values that were meant as text, and keeps every line's number.
 * Only with `isBroken` does it touch what YAML cannot read at all, so a valid file keeps its structure.
 */
export function mendYaml(source: readonly string[], root: Shape, firstLine: number, isBroken: boolean): string[] {
  const lines = [...source];
  const levels: Level[] = [{ indent: -1, shape: root }];
  const hasAnchors = source.some((line) => /[:-] +&\w/.test(line));
  const startsBadly = (value: string) => /^(\{\{|[@`%])/.test(value) || (value.startsWith("*") && !hasAnchors);

  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const [, lead = "", key, rest = ""] = ENTRY.exec(line) ?? [];
    const indent = lead.length;
    while (key !== undefined && (levels.at(-1)?.indent ?? -1) >= indent) levels.pop();
    const outer = levels.at(-1)?.shape ?? root;
    const parent = outer.item && !outer.types.has("object") && !outer.value ? shapeOf(outer.item) : outer;
    const isKnown = key !== undefined && fieldNamed(parent, key) !== undefined;
    if (key === undefined || (/^\S/.test(rest) && (!isKnown || lead.includes("-")))) {
      const [, dash, item = ""] = /^( *- +)(\S.*)$/.exec(line) ?? [];
      if (dash && startsBadly(item)) lines[at] = dash + JSON.stringify(withoutComment(item, "plain").trim());
      // The further lines of an item are no keys.
      else if (dash && /^[|>"'[{]/.test(item)) at = endOfIndented(lines, at, line.indexOf("-")) - 1;
      continue;
    }

    const shape = shapeUnder(parent, key);
    const value = rest.trim();
    const head = `${lead}${key.startsWith("*") ? JSON.stringify(key.trim()) : key.trimEnd()}:`;
    const isProse = isKnown && PROSE.has(folded(key)) && shape.types.has("string");
    const kind = isProse ? "prose" : isKnown && CODE_KEYS.has(key) ? "code" : "plain";
    lines[at] = value ? `${head} ${value}` : head;
    if (/^(&\S+)?\s*(#.*)?$/.test(value) && !isProse) {
      levels.push({ indent, shape });
      continue;
    }

    const indentedEnd = endOfIndented(lines, at, indent);
    const isKey = (text: string) => [parent, ...levels.map(({ shape }) => shape)].some((it) => keyIn(text, it));
    const end = isBroken && isProse ? endOfSpill(lines, indentedEnd, isKey) : indentedEnd;
    const more = lines.slice(at + 1, end);
    const isBlock = BLOCK_HEADER.test(value);
    const meantText = () => {
      if (end > indentedEnd || startsBadly(value) || (CODE_KEYS.has(key) && value.startsWith("!"))) return true;
      if (isBlock || (hasAnchors && /(^|[[,] ?)\*\w/.test(value) && !isProse)) return false;
      const isTextOnly = shape.types.size === 1 && shape.types.has("string");
      const opening = value || (more.find((text) => text.trim())?.trim() ?? "");
      const isQuoted = /^["'|>]/.test(opening);
      if (isProse && !isQuoted && /^\[|^- |: |\s#/.test([value, ...more].map((text) => text.trim()).join(" ")))
        return true;
      if (isTextOnly && /^[\d.]+$/.test(value)) return true;
      // YAML would end `git commit -m "Fix #12"` at the `#`.
      const isCut = kind === "code" && withoutComment(value, kind) !== withoutComment(value, "plain");
      if (isCut && !isQuoted && !value.startsWith("{")) return true;
      // A list that is left open must not pass for text.
      const mayBeText = isTextOnly || (shape.types.size === 0 && /[\]}]/.test(value)) || !/^[[{]/.test(value);
      return isBroken && mayBeText && !isReadable(value, more);
    };
    if (meantText()) {
      const stray = isBlock ? -1 : more.findIndex((text) => keyIn(text, parent));
      if (stray !== -1)
        throw new LineError(
          firstLine + at + 1 + stray,
          `this is either a key or more of "${key}". Line it up with "${key}", or put that text in quotes`,
        );
      const parts = isBlock ? more : [value, ...more].map((text) => withoutComment(text, kind));
      lines.fill("", at, end)[at] = `${head} ${JSON.stringify(unquoted(joined(parts, value.startsWith("|"))))}`;
    } else if (value.startsWith("[") && !hasAnchors) lines[at] = `${head} ${withStarsQuoted(value)}`;
    at = end - 1;
  }
  return lines;
}

/** A list with quotes in it was written with care, and is left alone. */
function withStarsQuoted(list: string): string {
  return /["']/.test(list) ? list : list.replace(/([[,] ?)(\*[^\s,[\]]*)(?= ?[,\]])/g, '$1"$2"');
}

/** Also `tools = x` and `tools:x`, so that a mistyped restriction never vanishes into a description. */
function keyIn(line: string, shape: Shape): boolean {
  const [, key] = /^["']?([\w-][\w -]{0,40})["']?[:：=]/.exec(line.trimStart()) ?? [];
  return key !== undefined && fieldNamed(shape, key) !== undefined;
}

function endOfIndented(lines: readonly string[], at: number, indent: number): number {
  let end = at + 1;
  for (let next = end; next < lines.length; next++) {
    const depth = lines[next]?.search(/\S/) ?? -1;
    if (depth > indent) end = next + 1;
    else if (depth !== -1) break;
  }
  return end;
}

/** Text spills as far as the last line before the next known key that is itself no key. */
function endOfSpill(lines: readonly string[], from: number, isKey: (line: string) => boolean): number {
  let end = from;
  let isUnderKey = false;
  for (let next = from; next < lines.length && !isKey(lines[next] ?? ""); next++) {
    const line = lines[next] ?? "";
    if (/^\s*(#|$)/.test(line) || (isUnderKey && /^[\s-]/.test(line))) continue;
    isUnderKey = LOOKS_LIKE_KEY.test(line) && !DIALOGUE.test(line);
    if (!isUnderKey) end = next + 1;
  }
  return end;
}

function isReadable(value: string, more: readonly string[]): boolean {
  if (/^[A-Za-z]/.test(value) && /^[^#]*: /.test(value)) return false;
  try {
    yamlTree([`key: ${value}`, ...more], 1);
    return true;
  } catch {
    return false;
  }
}

function withoutComment(text: string, kind: keyof typeof BEFORE_COMMENT): string {
  return BEFORE_COMMENT[kind].exec(text.trimStart())?.[0] ?? "";
}

/** As YAML folds lines. */
function joined(parts: readonly string[], keepsLines: boolean): string {
  const text = parts.map((part) => part.trim()).join("\n");
  return keepsLines ? text.trim() : text.trim().replace(/\n(\n*)/g, (_, blanks) => blanks || " ");
}

/** The quotes around `"say "hi""` are YAML's. Those of `"$PY" -m "a b"` are two pairs, and part of the text. */
function unquoted(text: string): string {
  if (!/^(".*"|'.*')$/s.test(text)) return text;
  const [, first = "", next = "", ...rest] = text.split(text[0] as string);
  const closesEarly = rest.length % 2 === 0 && rest.length > 0 && !/[\s(=\\]$/.test(first) && /^[\s/.,;]/.test(next);
  return closesEarly ? text : text.slice(1, -1);
}
