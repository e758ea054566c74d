import { expect } from "vitest";
import { call, SCRIPTED } from "../../src/testing/index.ts";

export const SMALL_CONTEXT = { maxInputTokens: 20_000 };
const chapter = (number) =>
  Array.from({ length: 220 }, (_, line) => `chapter ${number}, line ${line}: "é" \\ ends`).join("\n");
export const isFolded = (request) => request.prompts.some((text) => text.includes("This record"));
export const wasCompacted = (request) => request.prompts.some((text) => text.includes("Earlier context was compacted"));

/** Tells Cline the scripted model's window, and sets up the `cline` provider beside it. */
export function setWindow(world, contextWindow) {
  const scripted = { apiKey: "key", model: SCRIPTED.modelId, baseUrl: `${world.model.origin}/v1`, contextWindow };
  world.setProviders({ [SCRIPTED.providerId]: scripted, cline: { apiKey: "key" } });
}

/** Steps that read long files one by one. */
export function reading(world, count) {
  return Array.from({ length: count }, (_, number) =>
    call("read_files", { files: [{ path: world.write(`chapter-${number}.txt`, chapter(number)) }] }),
  );
}

export const firstChapterId = (request) => request.prompts.join("\n").match(/^(\w+) ".*chapter-0.txt"$/m)[1];

/** Steps that recall the first file by the id in the record. It takes two pages. */
export const recalling = [
  (request) => call("recall_output", { id: firstChapterId(request) }),
  (request) => call("recall_output", { id: firstChapterId(request), offset: request.results.at(-1).value.nextOffset }),
];

/** The first file's text left the requests, and the last two results are exactly what the model first saw of it. */
export function expectRecalled(requests) {
  const seen = requests[1].results[0].value[0].result;
  expect(seen).toContain("chapter 0, line 219");
  expect(JSON.stringify(requests.at(-3).messages)).not.toContain("chapter 0, line");
  const pages = requests.slice(-2).map(({ results }) => results.at(-1).value);
  expect(pages.map(({ text }) => text).join("")).toContain(seen);
  expect(pages[1].nextOffset).toBeUndefined();
}
