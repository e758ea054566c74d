import type { DefinitionList } from "../catalog/definition-store.ts";
import { nameKey, type Skill } from "../catalog/definitions.ts";
import { ranked } from "../catalog/ranking.ts";
import { clip, oneLine } from "../text/clip.ts";
import { fitting, jsonLength, RESULT_ROOM } from "../text/paging.ts";

/** The items from `offset` that fit in one result, under `key`. */
export function pageOfList(key: string, items: readonly unknown[], offset = 0): object {
  const page = fitting(items.slice(offset), RESULT_ROOM - 200);
  const end = offset + page.length;
  return { [key]: page, ...(end < items.length && { nextOffset: end }) };
}

/** The best matches for `query` that fit in one result, under `key`, and the files that were skipped. */
export function listed<T extends Skill>(
  key: string,
  listing: DefinitionList<T>,
  query = "",
  details?: (entry: T) => object,
  resultRoom = RESULT_ROOM,
): object {
  const matches = ranked(listing.entries, query);
  const words = nameKey(query).split("-");
  const faults = listing.problems
    .filter(({ name }) => words.some((word) => nameKey(name).includes(word)))
    .map(({ message }) => clip(message, 400));
  const skipped = fitting(faults, 2000);
  const shown: object[] = [];
  let room = resultRoom - jsonLength(skipped) - 200;
  for (const entry of matches) {
    const { name, description, source } = entry;
    const row = { name, description: oneLine(description, 200), source, ...details?.(entry) };
    room -= jsonLength(row) + 1;
    if (room < 0) break;
    shown.push(row);
  }
  const hidden = matches.length - shown.length + faults.length - skipped.length;
  return {
    text: `${matches.length} found, ${faults.length} skipped.${hidden > 0 ? ` ${hidden} not shown: narrow the query.` : ""}`,
    [key]: shown,
    ...(skipped.length > 0 && { skipped }),
  };
}
