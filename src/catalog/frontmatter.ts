import type * as z from "zod";
import { unfencedLines } from "../formats/fence.ts";
import { parseTomlWithLines } from "../formats/toml.ts";
import type { Located } from "../formats/tree.ts";
import { LineError, parseYamlWithLines } from "../formats/yaml.ts";

export interface Document<T> extends Located<T> {
  body: string;
  /** The line of a `tools:` in the body that looks as if it was meant for the frontmatter. */
  strayLine(): number | undefined;
}

const MAX_FRONTMATTER_CHARS = 32 * 1024;
const MAX_STRAY_LINES = 200;
const RULE = /^(-{3,}|[—–]-?)$/;
const FIELD = /^(name|description|tools):/i;
const RESTRICTION = /^(tools|(dis)?allowed[-_]?tools|permission)\s*:/i;

/** A definition's fields and text, from Markdown, YAML or TOML. */
export function readDocument<T extends z.ZodType>(content: string, path: string, schema: T): Document<z.output<T>> {
  const bodiless = { body: "", strayLine: () => undefined };
  if (/\.toml$/i.test(path)) return { ...parseTomlWithLines(content, schema), ...bodiless };

  // Only the head of an ordinary file is cut into lines.
  const headLength = content.startsWith("---\n") ? content.indexOf("\n---\n") + 4 : 0;
  const isCut = headLength > "---\n---".length;
  const lines = unfencedLines(isCut ? content.slice(0, headLength) : content);
  const first = firstAfterPreamble(lines);
  const isOpened = RULE.test(lines[first]?.trim() ?? "");
  // YAML that is pasted in may bring a "---" of its own.
  const isDoubled = isOpened && RULE.test(lines[first + 1] ?? "") && FIELD.test(lines[first + 2] ?? "");
  const start = first + Number(isOpened) + Number(isDoubled);
  const isYaml = /\.ya?ml$/i.test(path);
  const hasFields = isOpened || isYaml || /^(name|description):/.test(lines[first] ?? "");
  const close = hasFields ? lines.findIndex((line, index) => index >= start && RULE.test(line.trimEnd())) : -1;
  if (close === -1 && isYaml) return { ...parseYamlWithLines(content, schema), ...bodiless };
  if (close === -1 && isOpened) throw new LineError(start, 'the frontmatter that opens here has no closing "---"');

  const fields = close === -1 ? "" : lines.slice(start, close).join("\n");
  if (fields.length > MAX_FRONTMATTER_CHARS)
    throw new LineError(
      start,
      `the frontmatter has ${fields.length} characters, and the limit is ${MAX_FRONTMATTER_CHARS}`,
    );
  const rest =
    lines.slice(close + 1).join("\n") + (isCut ? content.slice(headLength + Number(close === lines.length - 1)) : "");
  return {
    ...parseYamlWithLines(fields, schema, start + 1),
    body: rest.trim(),
    strayLine() {
      const at = strayIn(rest.split("\n", MAX_STRAY_LINES), fields.trim() === "");
      return at === undefined ? undefined : close + 2 + at;
    },
  };
}

/** Passes blank lines and comments, and a title or two if frontmatter follows them. */
function firstAfterPreamble(lines: readonly string[]): number {
  let isInComment = false;
  let title: number | undefined;
  const first = lines.findIndex((line, index) => {
    const text = line.trim();
    const isComment = isInComment || text.startsWith("<!--");
    isInComment = isComment && !text.includes("-->");
    if (!isComment && text.startsWith("#")) title ??= index;
    return !isComment && text !== "" && !text.startsWith("#");
  });
  return title === undefined || FIELD.test(lines[first + 1] ?? "") ? first : title;
}

/** One among keys that `---` ends, or at the very top of a file without frontmatter. Code samples do not count. */
function strayIn(lines: readonly string[], isBare: boolean): number | undefined {
  let isInCode = false;
  let isTop = isBare;
  let suspect: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.trimStart().startsWith("```") && !(isTop && lines[index + 1]?.startsWith("---"))) isInCode = !isInCode;
    else if (isInCode) continue;
    else if (isTop ? RESTRICTION.test(line.trimStart()) : RESTRICTION.test(line) && /^[a-z]/.test(line))
      suspect = index;
    else if (!isTop && !/^($|[\s-]|[\w-]+:)/.test(line)) suspect = undefined;
    else if (line === "" && index > 0 && lines[index - 1] !== "") isTop = false;
    if (suspect !== undefined && (isTop || RULE.test(line.trimEnd()))) return suspect;
  }
  return undefined;
}
