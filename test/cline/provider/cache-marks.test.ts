import { expect, test, vi } from "vitest";
import { markForCache } from "../../../src/cline/provider/cache-marks.ts";
import { PromptCache } from "../../../src/cline/provider/prompt-cache.ts";
import { placeNote, splitForCache, taskAfter } from "../../../src/crew/child/prompt-layout.ts";

const cache_control = { type: "ephemeral" };
const cachePoint = { type: "default" };

test("Bedrock's cachePoint follows the system prompt and the two newest results, and not the reminder", () => {
  const result = (toolUseId) => ({ toolResult: { toolUseId } });
  const reply = { role: "assistant", content: [{ toolUse: {} }] };
  const user = (...content) => ({ role: "user", content });
  const request = {
    system: [{ text: "Be good." }],
    messages: [
      user({ text: "Go." }),
      reply,
      user(result(1)),
      reply,
      user(result(2), { text: "Stop." }, { cachePoint }),
    ],
  };
  markForCache(request, "Stop.");
  expect(request).toEqual({
    system: [{ text: "Be good." }, { cachePoint }],
    messages: [
      user({ text: "Go." }),
      reply,
      user(result(1), { cachePoint }),
      reply,
      user(result(2), { cachePoint }, { text: "Stop." }),
    ],
  });
});

test("a request that Cline did not mark is left alone, whatever its calls hold", () => {
  const request = { messages: [{ role: "assistant", content: [{ type: "tool_use", input: { cache_control } }] }] };
  const before = structuredClone(request);
  expect(markForCache(request)).toBeUndefined();
  expect(request).toEqual(before);
});

test.each([
  ["A task. With no sibling.", ["A task. With no sibling."]],
  [`Do it.${placeNote("/w")}`, ["Do it.", placeNote("/w")]],
  [`Rules.\n\nMore. File a.\n${placeNote("/w")}`, ["Rules.\n\n", "More. ", `File a.\n${placeNote("/w")}`]],
  [taskAfter("Given that,", "One.\n\nTwo."), [taskAfter("Given that,", ""), "One.\n\n", "Two."]],
  [`\n\nDo it.${placeNote("/w")}`, [`\n\nDo it.${placeNote("/w")}`]],
])("%j is cut before what differs, and never into a blank piece", (text, pieces) => {
  expect(splitForCache(text)).toEqual(pieces);
});

function siblings() {
  const sent = [];
  const send = new PromptCache().wrap(
    (_, init) => new Promise((resolve, reject) => sent.push({ init, resolve, reject })),
    () => undefined,
  );
  const start = (text, { system = "Shared.", headers = {} } = {}) => {
    const messages = [{ role: "user", content: [{ type: "text", text, cache_control }] }];
    return send("http://provider.invalid", { headers, body: JSON.stringify({ system, messages }) }).catch(() => {});
  };
  return { sent, start };
}
const settled = () => new Promise(setImmediate);

test("siblings wait for the first one's reply, not for its headers or comments; others do not wait", async () => {
  const { sent, start } = siblings();
  const first = start("a");
  void [start("b"), start("c"), start("d", { system: "Another." })];
  const { readable, writable } = new TransformStream();
  const write = (
    (writer) => (text) =>
      writer.write(new TextEncoder().encode(text))
  )(writable.getWriter());
  sent[0].resolve(new Response(readable));
  void (await first).text();
  await write(": PROCESSING\n\n");
  await settled();
  expect(sent).toHaveLength(2);
  await write("data: {}\n\n");
  await vi.waitUntil(() => sent.length === 4);
  void [start("e"), start("f")];
  expect(sent).toHaveLength(6);
});

test.each([
  ["is refused", ({ resolve }) => resolve(new Response("", { status: 529 }))],
  ["cannot connect", ({ reject }) => reject(new Error("refused"))],
  ["is cut", ({ resolve }) => resolve(new Response(new ReadableStream({ start: (it) => it.error(new Error()) })))],
])("all the siblings go at once when the first %s", async (_, fail) => {
  const { sent, start } = siblings();
  for (const text of "abc") void start(text);
  await settled();
  expect(sent).toHaveLength(1);
  fail(sent[0]);
  await vi.waitFor(() => expect(sent).toHaveLength(3));
});

test("a signed request is sent as it was signed", () => {
  const { sent, start } = siblings();
  void start("a", { headers: { authorization: "AWS4-HMAC-SHA256 Credential=x" } });
  expect(JSON.parse(sent[0].init.body).system).toBe("Shared.");
});
