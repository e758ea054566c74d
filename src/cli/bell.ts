import { isActive, type Run } from "../ledger/run.ts";

/**
 * Rings a terminal when a run begins to wait for the user, and when a top-level one ends. Call the result with the runs
 * as they stand, each time they are drawn. What had ended before the first call is no news.
 */
export function openBell(stream: NodeJS.WriteStream): (runs: readonly Run[]) => void {
  let known: Set<string> | undefined;
  let before = new Set<string>();
  return (runs) => {
    const requests = runs.flatMap(({ parentId, progress: { request } }) =>
      request && (request.kind === "approval" || !parentId) ? request.id : [],
    );
    const ended = runs.flatMap(({ id, parentId, status }) => (parentId || isActive(status) ? [] : id));
    const isNews = requests.some((id) => !before.has(id)) || ended.some((id) => known && !known.has(id));
    if (isNews && stream.isTTY) stream.write("\x07");
    [before, known] = [new Set(requests), new Set(ended)];
  };
}
