/** The lines of a text. A code fence around all of it, as copied from a chat, becomes blank lines. */
export function unfencedLines(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split("\n");
  const first = lines.findIndex((line) => line.trim());
  const [, fence] = /^(`{3,}|~{3,}) ?[\w-]*$/.exec(lines[first]?.trim() ?? "") ?? [];
  const last = lines.findLastIndex((line) => line.trim());
  if (fence && last > first && lines[last]?.trim() === fence) lines[first] = lines[last] = "";
  return lines;
}
