import assert from "node:assert/strict";
import { test } from "node:test";
import { call, createTestCline, replies } from "cline-crew/testing";

test("the plugin works in the real Cline", async (t) => {
  const cline = await createTestCline({
    plugins: [new URL("..", import.meta.url)],
    script: replies(call("count_words", { text: "one two three" })),
  });
  t.after(() => cline.close());

  const { code, output, requests } = await cline.run("Give me the WC of this.");

  assert.equal(code, 0, output);
  assert.deepEqual(requests[1].results[0].value, { words: 3 });
  assert.match(requests[0].system, /Use count_words/);
  assert.match(requests[0].prompts[0], /the word count of this/);
  assert.match(cline.log(), /saw a call of count_words/);
});
