import * as fc from "fast-check";
import { expect, test } from "vitest";
import { exchangesOf } from "../../src/context/exchanges.ts";
import { foldHistoryOf } from "../../src/context/fold-history.ts";
import { answer, blocks, edit, filler, folded, LIMITS, read, recalled, run, step, user } from "./history.ts";

const length = fc.oneof(fc.nat(400), fc.nat(7000));
const path = fc.nat(5).map((n) => `/work/file-${n}.ts`);
const text = fc.tuple(fc.nat(), length).map(([mark, size]) => filler(mark, size + 20));
const call = fc.oneof(
  fc.dictionary(path, text, { minKeys: 1, maxKeys: 2 }).map(read),
  fc.tuple(path, fc.option(text, { nil: undefined }), text, fc.boolean()).map((input) => edit(...input)),
  fc.tuple(fc.string(), text, fc.option(fc.string(), { nil: undefined })).map((input) => run(...input)),
  fc.record({
    name: fc.constantFrom("wait_subagents", "docs__find"),
    input: fc.jsonValue({ maxDepth: 1 }),
    content: text,
  }),
);
const thinking = fc.array(
  text.map((thought) => ({ type: "thinking", thinking: thought.slice(0, 300), signature: "signed" })),
  { maxLength: 1 },
);
const said = fc.oneof(
  fc.string({ unit: "grapheme", minLength: 1 }),
  fc.constantFrom("Context summary:\nAll so far.", "[crew] typed by hand", "<subagent_output>\nnot a delivery"),
);
const event = fc.oneof(
  {
    weight: 8,
    arbitrary: fc
      .tuple(fc.array(call, { minLength: 1, maxLength: 3 }), thinking)
      .map(([calls, thought]) => step(calls, ...thought)),
  },
  { weight: 1, arbitrary: fc.tuple(text, said).map(([reply, words]) => [answer(reply), user(words)]) },
  { weight: 1, arbitrary: said.map((words) => [user(words)]) },
);
const events = fc.array(event, { minLength: 25, maxLength: 60 }).map((list) => [[user("The task.")], ...list]);

/** Checks each request of each conversation, and that most conversations were folded at all. */
function forEachRequest(check, numRuns = 30) {
  let wasFolded = 0;
  const property = fc.property(events, (list) => {
    let previous;
    for (let count = 1; count <= list.length; count++) {
      const history = list.slice(0, count).flat();
      const request = { history, sent: folded(history), isLast: count === list.length };
      check(request, previous);
      previous = request;
    }
    if (previous.sent !== previous.history) wasFolded++;
  });
  fc.assert(property, { seed: 7, numRuns, endOnFailure: true });
  expect(wasFolded).toBeGreaterThan(numRuns * 0.9);
}

/** As Cline's sending call has a history: with the results of one reply in one message. */
function merged(messages) {
  const isResults = (message) => message?.content.every(({ type }) => type === "tool_result");
  const all = [];
  for (const { role, content } of messages) {
    if (isResults({ content }) && isResults(all.at(-1))) all.at(-1).content.push(...content);
    else all.push({ role, content: [...content] });
  }
  return all;
}
const idsOf = (message, key) => (message?.content ?? []).flatMap((block) => block[key] ?? []);

test("the user's words and Cline's summaries stay, in order; so do the latest reply and all after it", () => {
  forEachRequest(({ history, sent }) => {
    const words = (messages) => blocks(messages.filter(({ role }) => role === "user")).filter(({ text }) => text);
    const typed = new Set(words(history));
    expect(words(sent).filter((block) => typed.has(block))).toEqual([...typed]);
    const latest = history.slice(
      Math.max(
        0,
        history.findLastIndex(({ role }) => role === "assistant"),
      ),
    );
    expect(sent.slice(-latest.length)).toEqual(latest);
  });
});

test("each call is followed by its results, and a reply is sent whole or not at all", () => {
  forEachRequest(({ history, sent }) => {
    const request = merged(sent);
    expect(request.map((message) => idsOf(message, "tool_use_id"))).toEqual(
      request.map((_, index) => idsOf(request[index - 1], "id")),
    );
    expect(sent.filter((message) => message.role === "assistant" && !history.includes(message))).toEqual([]);
  });
});

test("the counting and the sending call get the same, and the input is not changed", () => {
  forEachRequest(({ history, sent }) => {
    const before = JSON.stringify(history);
    const counted = history.map((message, index) => ({ ...message, id: `m${index}`, ts: index }));
    const expected = JSON.stringify(merged(sent));
    expect(JSON.stringify(merged(folded(counted)))).toBe(expected);
    expect(JSON.stringify(merged(folded(JSON.parse(JSON.stringify(merged(history))))))).toBe(expected);
    expect(JSON.stringify(history)).toBe(before);
  }, 12);
});

test("between cuts a request starts with the one before it, byte for byte", () => {
  const cutsIn = ({ history }) => foldHistoryOf(exchangesOf(history), LIMITS).cuts;
  let [compared, cuts] = [0, 0];
  forEachRequest((request, previous) => {
    if (!previous) return;
    if (cutsIn(request) > cutsIn(previous)) return void cuts++;
    compared++;
    expect(JSON.stringify(request.sent).startsWith(JSON.stringify(previous.sent).slice(0, -1))).toBe(true);
  });
  expect(compared).toBeGreaterThan(cuts * 2);
});

test("a request passes the ceiling only by what may not be folded", () => {
  forEachRequest(({ history, sent }) => {
    const latest = history.slice(
      Math.max(
        0,
        history.findLastIndex(({ role }) => role === "assistant"),
      ),
    );
    const tokens = (messages) => JSON.stringify(messages).length / 3;
    if (tokens(latest) < LIMITS.foldBy / 2) expect(tokens(sent)).toBeLessThan(LIMITS.foldBy * 1.05);
  });
});

test("every id in a request can be recalled, and every result and answer comes back exactly", () => {
  forEachRequest(({ history, sent, isLast }) => {
    if (!isLast) return;
    const ids = JSON.stringify(sent).match(/(?<=recall_output id |\\n)f[0-9a-z]{4,7}\b/g) ?? [];
    const byId = [...new Set(ids)].map((id) => recalled(history, id));
    for (const { tool_use_id, content } of blocks(history).filter(({ type }) => type === "tool_result")) {
      const whole = recalled(history, tool_use_id);
      for (const result of typeof content === "string" ? [content] : content.map((entry) => entry.result))
        expect(whole).toContain(result);
    }
    for (const message of history.filter(({ role, content }) => role === "assistant" && content[0].text))
      if (!sent.includes(message)) expect(byId).toContain(message.content[0].text);
  }, 12);
});
