import { expect } from "vitest";
import { fold } from "../../src/context/fold.ts";
import { recall } from "../../src/context/recall.ts";

/** Small, so that a few dozen steps make several cuts. */
export const LIMITS = { foldBy: 15_000, keepRecent: 4_000 };

let serial = 0;
export const filler = (mark, length) => `${mark}: "quoted" \\ é😀\n`.repeat(length).slice(0, length).toWellFormed();
export const user = (text) => ({ role: "user", content: [{ type: "text", text }] });
export const answer = (text) => ({ role: "assistant", content: [{ type: "text", text }] });

/** A reply with its calls, then one message for each result, as Cline's counting call has them. */
export function step(calls, ...before) {
  const uses = calls.map(({ name, input }) => ({ type: "tool_use", id: `call_${serial++}`, name, input }));
  const result = ({ id, name }, index) => ({
    type: "tool_result",
    tool_use_id: id,
    name,
    content: calls[index].content,
  });
  return [
    { role: "assistant", content: [...before, ...uses] },
    ...uses.map((use, index) => ({ role: "user", content: [result(use, index)] })),
  ];
}

export const read = (files) => ({
  name: "read_files",
  input: { files: Object.keys(files).map((path) => ({ path })) },
  content: Object.entries(files).map(([query, result]) => ({ query, result, success: true })),
});
export const edit = (path, old_text, new_text, success = true) => ({
  name: "editor",
  input: { path, old_text, new_text },
  content: JSON.stringify({ query: `edit:${path}`, result: "", success }),
});
export const run = (query, result, error = undefined) => ({
  name: "run_commands",
  input: { commands: [query] },
  content: [{ query, result, error, success: !error }],
});
export const noise = (count) =>
  Array.from({ length: count }, () => step([run(`make part-${serial}`, filler("noise", 3000))])).flat();

export const blocks = (messages) => messages.flatMap(({ content }) => content);

/** Folds, and lets no fault pass for "nothing to fold". */
export const folded = (messages, limits = LIMITS) => fold(messages, limits, (error) => expect.unreachable(error.stack));

/** All the pages of one item. */
export function recalled(history, id) {
  let text = "";
  for (let offset = 0; offset !== undefined; ) {
    const page = recall(history, { id, offset });
    expect(JSON.stringify(page).length).toBeLessThan(8000);
    text += page.text;
    offset = page.nextOffset;
  }
  return text;
}
