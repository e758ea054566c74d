import { writeFileSync } from "node:fs";
import type { Checkout } from "./checkout.ts";

// Texts hold one character per byte.

/** The lines of the base from `start` up to `end` become `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const withLf = (text: string) => text.replaceAll("\r\n", "\n");

/**
 * Makes in `ours` the changes that lead from `base` to `theirs`. Every other line keeps its bytes, and a new line ends
 * as the line in its place did. Unlike in git's merge, changes may touch, and one that overlaps ours is left out.
 */
export async function mergeLines(checkout: Checkout, base: string, ours: string, theirs: string): Promise<string> {
  const [own, wanted] = await Promise.all([hunksBetween(checkout, base, ours), hunksBetween(checkout, base, theirs)]);
  const lines = linesOf(ours);
  const pieces: string[][] = [];
  let [passed, shift, copied] = [0, 0, 0];
  for (const hunk of wanted) {
    let next = own[passed];
    for (; next && next.end <= hunk.start; next = own[++passed]) shift += next.lines.length - (next.end - next.start);
    if (next && next.start < hunk.end) continue;
    const [start, end] = [hunk.start + shift, hunk.end + shift];
    const ended = hunk.lines.map((line, offset) => {
      const at = Math.max(0, Math.min(start + offset, end - 1));
      const model = lines[at]?.endsWith("\n") ? lines[at] : lines[at - 1];
      return model?.endsWith("\r\n") ? line.replace("\n", "\r\n") : line;
    });
    pieces.push(lines.slice(copied, start), ended);
    copied = end;
  }
  return [...pieces, lines.slice(copied)].flat().join("");
}

async function hunksBetween(checkout: Checkout, before: string, after: string): Promise<Hunk[]> {
  const [from, to] = [withLf(before), withLf(after)];
  if (from === to) return [];
  const paths = [from, to].map((text) => {
    const path = checkout.scratchPath();
    writeFileSync(path, text, "latin1");
    return path;
  });
  // With no repository around it, git applies none of its filters to these files.
  const git = checkout.git.with({ GIT_DIR: checkout.scratchPath(), GIT_WORK_TREE: undefined });
  const flags = [
    "--no-index",
    "--text",
    "-U0",
    "--inter-hunk-context=0",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
  ];
  const patch = await git.run(["diff", ...flags, "--", ...paths], { mayDecline: true });
  const lines = linesOf(to);
  const range = (first = "", count = "1") => {
    const start = Number(first) - (count === "0" ? 0 : 1);
    return [start, start + Number(count)] as const;
  };
  return [...patch.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((header) => {
    const [start, end] = range(header[1], header[2]);
    return { start, end, lines: lines.slice(...range(header[3], header[4])) };
  });
}
