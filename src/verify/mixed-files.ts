import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { attempt } from "../system/attempt.ts";

type Table = Record<string, unknown>;
type Restore = (before: string, after: string) => string;

const TEST_KEYS: Record<string, string> = {
  "package.json": "jest mocha ava tap c8 nyc vitest config workspaces",
  "pyproject.toml":
    "tool.pytest tool.coverage tool.tox tool.poe tool.pdm.scripts tool.hatch.envs project.entry-points.pytest11",
  "Cargo.toml": "test lib.test lib.doctest lib.harness package.autotests profile.test workspace.default-members",
};

/** For a file that can hold both the product and its tests: gives its new text with the old tests in it. */
export function restorerOf(name: string, scripts: Iterable<string>): Restore | undefined {
  const base = posix.basename(name);
  const keys = TEST_KEYS[base]?.split(" ").map((key) => key.split("."));
  if (keys && base.endsWith(".toml")) return withOldKeys(keys, parse, stringify);
  if (keys)
    return withOldKeys(
      [...keys, ...[...scripts].map((script) => ["scripts", script])],
      parseManifest,
      (table) => `${JSON.stringify(table, null, 2)}\n`,
    );
  if (base.startsWith("vite.config."))
    return (before, after) => (vitestPartOf(before) === vitestPartOf(after) ? after : before);
  if (base.endsWith(".rs"))
    return (before, after) => withOldDocs([RUST_DOC, RUST_MODULE_DOC], /```/, before, withOldRustTests(before, after));
  return base.endsWith(".py")
    ? (before, after) => withOldDocs([PYTHON_DOC, PYTHON_MODULE_DOC], />>>/, before, after)
    : undefined;
}

const vitestPartOf = (config: string) => /\btest["']?\s*[:,}][\s\S]*/.exec(config)?.[0];

export const parseManifest = (text: string): Table => JSON.parse(text.replace(/^\xEF\xBB\xBF/, ""));

function withOldKeys(keys: string[][], read: (text: string) => Table, write: (table: Table) => string): Restore {
  const at = (table: unknown, path: string[]) =>
    path.reduce((inner, key) => (inner as Table | undefined)?.[key], table);
  return (before, after) => {
    const [old = {}, now] = [before, after].map((text) => attempt(() => read(text)));
    if (!now) return before;
    const changed = keys.filter((path) => !isDeepStrictEqual(at(old, path), at(now, path)));
    for (const path of changed) {
      let holder = now;
      for (const key of path.slice(0, -1))
        holder = Object.assign(holder, { [key]: { ...(holder[key] as Table) } })[key] as Table;
      holder[path.at(-1) as string] = at(old, path);
    }
    return changed.length === 0 ? after : write(now);
  };
}

/** Each finds a function's or a type's documentation, with its name. */
const RUST_DOC =
  /^(?<head>)(?<doc>(?:[ \t]*\/\/\/.*\r?\n)*)(?<tail>(?:[ \t]*#\[.*\r?\n)*[ \t]*(?:\w+(?:\(\w+\))? )*(?:fn|struct|enum|trait) (?<name>\w+))/gm;
const RUST_MODULE_DOC = /^(?<head>(?:(?:\/\/(?!!).*|#!\[.*)?\r?\n)*)(?<doc>(?:\/\/!.*\r?\n)*)(?<tail>)/g;
const LINE_END = String.raw`[ \t]*(?:#.*)?\r?\n`;
const DOCSTRING = String.raw`(?<doc>(?:[ \t]*[ruRU]?(?<quotes>"""|\x27{3})[\s\S]*?\k<quotes>${LINE_END})?)(?<tail>)`;
/** A colon in a string or a comment does not end it, and it never runs into the next definition. */
const SIGNATURE = String.raw`(?:(?!\n[ \t]*(?:async def|def|class) )(?:"[^"\n]*"|'[^'\n]*'|#.*$|[^#"']))*?:`;
const PYTHON_DOC = new RegExp(
  String.raw`^(?<head>(?<indent>[ \t]*)(?:async )?(?:def|class) (?<name>\w+)\b${SIGNATURE}(?:${LINE_END})+)${DOCSTRING}`,
  "gm",
);
const PYTHON_MODULE_DOC = new RegExp(`^(?<head>(?:${LINE_END})*)${DOCSTRING}`, "g");

function withOldDocs(patterns: RegExp[], example: RegExp, before: string, after: string): string {
  if (!example.test(before)) return after;
  const keyOf = ({ indent, name }: Record<string, string> = {}) => `${indent} ${name}`;
  return patterns.reduce((text, pattern) => {
    const old = Map.groupBy(before.matchAll(pattern), ({ groups }) => keyOf(groups));
    return text.replace(pattern, (whole, ...rest) => {
      const groups = rest.at(-1);
      const doc = old.get(keyOf(groups))?.shift()?.groups?.doc ?? "";
      return example.test(doc) ? groups.head + doc + groups.tail : whole;
    });
  }, after);
}

const RUST_TEST = /^(?:#\[.*\]\s+)*?#\[(?:cfg\(test\)|(?:\w+::)?test)\]/gm;
const RUST_TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|r(#+)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\])'|[{};]/g;

function withOldRustTests(before: string, after: string): string {
  const [old, now] = [rustTests(before), rustTests(after)];
  if (isDeepStrictEqual(old, now)) return after;
  return `${now.reduce((text, item) => text.replace(item, ""), after).trimEnd()}\n\n${old.join("\n\n")}\n`;
}

/** The outermost items that are compiled only for tests. */
function rustTests(text: string): string[] {
  const items: string[] = [];
  let end = 0;
  for (const { index: start } of text.matchAll(RUST_TEST)) {
    if (start < end) continue;
    let depth = 0;
    for (const { 0: token, index } of text.slice(start).matchAll(RUST_TOKEN)) {
      depth += Number(token === "{") - Number(token === "}");
      end = start + index + 1;
      if (depth === 0 && (token === "}" || token === ";")) break;
    }
    items.push(text.slice(start, end));
  }
  return items;
}
