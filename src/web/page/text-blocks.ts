/** A text in stretches, so that the rows of a Markdown table can keep their columns. Nothing in it is interpreted. */
export function blocksIn(text: string): { text: string; isTable: boolean }[] {
  const blocks: { lines: string[]; isTable: boolean }[] = [];
  for (const line of text.split("\n")) {
    const isTable = line.startsWith("|") && line.endsWith("|");
    const last = blocks.at(-1);
    if (last?.isTable === isTable) last.lines.push(line);
    else blocks.push({ lines: [line], isTable });
  }
  return blocks.map(({ lines, isTable }) => ({ text: lines.join("\n"), isTable }));
}
