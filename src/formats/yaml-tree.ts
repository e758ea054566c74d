import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument } from "yaml";
import { LineError } from "./line-error.ts";
import type { Tree } from "./tree.ts";

/** Aliases can multiply a small file into a huge one. */
const MAX_NODES = 300_000;
const MAX_DEPTH = 100;

/** The keys that hold a command or a condition. That can begin with `!`, which YAML would take for a tag and drop. */
export const CODE_KEYS = new Set(["if", "run", "check"]);

/** Reads strict YAML. */
export function yamlTree(lines: readonly string[], firstLine: number): Tree {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line + firstLine - 1;
  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(lines.join("\n"), { lineCounter, prettyErrors: false, uniqueKeys: false });
  const [fault] = document.errors;
  if (fault) throw new LineError(lineAt(fault.pos[0]), `not valid YAML: ${fault.message}`);

  const anchors = new Map<string, Node>();
  const lineOf = (node: unknown, otherwise: number) => (isNode(node) && node.range ? lineAt(node.range[0]) : otherwise);
  let nodes = 0;
  function treeOf(node: unknown, line: number, depth: number): Tree {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new LineError(line, "it is nested too deeply or too large");
    if (isAlias(node)) {
      if (!anchors.has(node.source)) throw new LineError(line, `not valid YAML: put *${node.source} in quotes`);
      return treeOf(anchors.get(node.source), line, depth + 1);
    }
    if (isNode(node) && node.anchor) anchors.set(node.anchor, node);
    if (isSeq(node)) return { line, items: node.items.map((item) => treeOf(item, lineOf(item, line), depth + 1)) };
    if (isScalar(node) && typeof node.value === "number") return { line, value: node.value, digits: node.source };
    if (!isMap(node)) return { line, value: isScalar(node) ? node.value : null };
    for (const { key, value } of node.items)
      if (isScalar(key) && CODE_KEYS.has(String(key.value)) && isScalar(value) && value.tag?.startsWith("!"))
        throw new LineError(lineOf(key, line), `put the value of "${key.value}" in quotes, because it begins with !`);
    const entries = node.items.map(({ key, value }): [string, Tree] => [
      String(isScalar(key) ? key.value : key),
      treeOf(value, lineOf(key, line), depth + 1),
    ]);
    return { line, entries };
  }
  return treeOf(document.contents, firstLine, 0);
}
