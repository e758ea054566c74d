import { fitting, RESULT_ROOM } from "../text/paging.ts";

/** The items from `offset` that fit in one result, under `key`. */
export function pageOfList(key: string, items: readonly unknown[], offset = 0): object {
  const page = fitting(items.slice(offset), RESULT_ROOM - 200);
  const end = offset + page.length;
  return { [key]: page, ...(end < items.length && { nextOffset: end }) };
}
