import type { Tree } from "./tree.ts";

const ENTRY = /^( *)(?:([A-Za-z][\w-]*)|"([^"\\]*)"):(?: +(\S.*))?$/;
const ITEM = /^( *)- (\S.*)$/;
const KEYWORD = /^(true|false|null)$/i;
const MAX_DEPTH = 8;

type Open = { indent: number; node: Tree };

/**
 * Most frontmatter is maps and lists with one plain value a line, which this reads many times faster than the library.
 * Nothing for any other text.
 */
export function plainTree(lines: readonly string[], firstLine: number): Tree | undefined {
  const entries: [string, Tree][] = [];
  const open: Open[] = [{ indent: 0, node: { line: firstLine, entries } }];
  /** The last key, while it has no value. */
  let waiting: [string, Tree] | undefined;
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index] ?? "";
    if (text === "" || text.startsWith("#")) continue;
    const line = firstLine + index;
    const entry = ENTRY.exec(text);
    const item = entry ? null : ITEM.exec(text);
    const indent = (entry ?? item)?.[1]?.length;
    if (indent === undefined || open.length > MAX_DEPTH) return undefined;

    if (waiting && indent > (open.at(-1)?.indent ?? 0)) {
      waiting[1] = entry ? { line: waiting[1].line, entries: [] } : { line: waiting[1].line, items: [] };
      open.push({ indent, node: waiting[1] });
    }
    while (indent < (open.at(-1)?.indent ?? 0)) open.pop();
    const level = open.at(-1);
    const source = entry ? entry[4] : item?.[2];
    const value = source === undefined ? { line, value: null } : lineTree(source, line);
    if (!value || level?.indent !== indent) return undefined;
    waiting = undefined;
    if (item && "items" in level.node) level.node.items.push(value);
    else if (entry && "entries" in level.node && !KEYWORD.test(entry[2] ?? "")) {
      const pair: [string, Tree] = [entry[2] ?? entry[3] ?? "", value];
      level.node.entries.push(pair);
      if (source === undefined) waiting = pair;
    } else return undefined;
  }
  return entries.length > 0 ? { line: firstLine, entries } : undefined;
}

function lineTree(source: string, line: number): Tree | undefined {
  if (!(source.startsWith("[") && source.endsWith("]"))) {
    const value = scalarIn(source);
    return value === undefined ? undefined : { line, value };
  }
  const inside = source.slice(1, -1);
  if (/[[\]{}]/.test(inside)) return undefined;
  const items = inside.split(",").map((item) => ({ line, value: scalarIn(item.replace(/^ /, "").replace(/ $/, "")) }));
  return items.some(({ value }) => value === undefined) ? undefined : { line, items };
}

function scalarIn(source: string): unknown {
  if (KEYWORD.test(source)) return source === source.toLowerCase() ? JSON.parse(source) : undefined;
  if (/^[A-Za-z]/.test(source)) return /\s#|:\s|[:\s]$/.test(source) ? undefined : source;
  if (/^\d{1,9}(\.\d{1,9})?$/.test(source)) return Number(source);
  if (/^'[^']*'$/.test(source)) return source.slice(1, -1);
  try {
    return source.startsWith('"') ? JSON.parse(source) : undefined;
  } catch {
    return undefined;
  }
}
