/** Names match whatever their case and Unicode form, and with spaces, dashes or underscores between their words. */
export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "-")
    .replace(/\.$/, "");
}

/** Looser still, for a name that matches none exactly: `CodeReviewer` or `@code-reviewer`. */
export function looseKey(name: string): string {
  return nameKey(name).replace(/[^\p{L}\p{N}#+]/gu, "");
}

/** The names in a comma string or a list. YAML also cuts a list at the commas in `Agent(a, b)`, so those are rejoined. */
export function splitNames(written: string | readonly string[]): string[] {
  const text = typeof written === "string" ? written : written.join(",");
  const names: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of text.matchAll(/[(),，、;\n]/g)) {
    if (mark === "(") depth++;
    else if (mark === ")") depth = Math.max(0, depth - 1);
    else if (depth === 0) {
      names.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...names, text.slice(start)]
    .map((name) => name.trim().replace(/^(- )?["'`“‘]?|["'`”’]$/g, ""))
    .filter(Boolean);
}

/** Claude Code writes a plugin's skill as `plugin:skill`. */
export function withoutPlugin(name: string): string {
  return name.slice(name.lastIndexOf(":") + 1);
}
