import type { Skill } from "./definitions.ts";
import { looseKey } from "./names.ts";

const MAX_WORDS = 20;
const FILLER = new Set("a an and for in of on or the to with".split(" "));

const wordsIn = (text: string) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{N}#+]+/gu) ?? [];
type Described = Pick<Skill, "name" | "description">;

const indexed = new WeakMap<Described, { name: string; description: string; loose: string }>();

function indexOf(entry: Described) {
  const spaced = (text: string) =>
    ` ${text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s!"$-*,-/:-@[-`{-~“”‘’—、。]+/g, " ")} `;
  const { name, description } = entry;
  const index = indexed.get(entry) ?? { name: spaced(name), description: spaced(description), loose: looseKey(name) };
  indexed.set(entry, index);
  return index;
}

/** The entries that have any word of `query`, best first. A name counts for more than a description, and a rare word for more. */
export function ranked<T extends Described>(entries: readonly T[], query: string): T[] {
  const typed = [...new Set(wordsIn(query))].slice(0, MAX_WORDS);
  const words = typed.some((word) => !FILLER.has(word)) ? typed.filter((word) => !FILLER.has(word)) : typed;
  if (words.length === 0) return [...entries];
  const name = looseKey(query);
  const rows = entries.map((entry) => {
    const index = indexOf(entry);
    return { entry, index, score: index.loose === name ? 1e6 : 0, hits: 0 };
  });
  for (const word of words) {
    const stem = word.replace(/(?<=.{4})(ing|ers?|ed|s)$/, "");
    const [whole, start] = [` ${word} `, ` ${stem}`];
    const fit = (text: string) =>
      text.includes(stem) ? (text.includes(whole) ? 3 : text.includes(start) ? 2 : 0.5) : 0;
    const fits = rows.map(({ index }) => 2 * fit(index.name) + fit(index.description));
    const rarity = Math.log(2 + rows.length / (1 + fits.filter(Boolean).length));
    rows.forEach((row, at) => {
      row.score += (fits[at] ?? 0) * rarity;
      if (fits[at]) row.hits++;
    });
  }
  const worth = ({ score, hits }: (typeof rows)[number]) => score * Math.max(1, hits);
  return rows
    .filter(({ score }) => score > 0)
    .sort((a, b) => worth(b) - worth(a) || a.entry.name.length - b.entry.name.length)
    .map(({ entry }) => entry);
}
