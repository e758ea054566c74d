import type { Publication } from "../../ledger/run.ts";

/** A heading and a line for each, with repeats counted. Nothing where there are none. */
export function describePublications(publications: readonly Publication[] = []): string | undefined {
  const counts = new Map<string, number>();
  for (const { kind, command, failed } of publications) {
    const line = `${kind}: ${command}${failed ? " (its command line failed)" : ""}`;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  const lines = [...counts].map(([line, count]) => (count > 1 ? `${line} (${count} times)` : line));
  return lines.length > 0 ? ["Pushed, published or deployed:", ...lines].join("\n- ") : undefined;
}
