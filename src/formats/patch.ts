const HEADER = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/;

/** The input of `apply_patch`, as each header with the lines under it. */
export function patchSections(patch: string): { verb: string; path: string; lines: string[] }[] {
  const sections: ReturnType<typeof patchSections> = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, path] = HEADER.exec(line) ?? [];
    if (verb && path) sections.push({ verb, path: path.trim(), lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections;
}

/** The text of the lines that begin with one of `signs`. */
export function linesMarked(signs: string, lines: readonly string[]): string {
  return lines.flatMap((line) => (line && signs.includes(line.charAt(0)) ? line.slice(1) : [])).join("\n");
}
