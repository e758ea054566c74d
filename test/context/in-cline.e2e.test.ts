import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { call, SCRIPTED } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import {
  expectRecalled,
  firstChapterId,
  isFolded,
  reading,
  recalling,
  SMALL_CONTEXT,
  setWindow,
  wasCompacted,
} from "../support/long-conversation.ts";
import { createWorld, until } from "../support/world.ts";

let world, host;
beforeAll(async () => {
  world = await createWorld();
  host = await startHost(world);
});
afterAll(() => world.close());

beforeEach(() => {
  setWindow(world, undefined);
  world.settings({});
});

const BASIC = { compaction: { enabled: true, strategy: "basic" } };
async function readAll(parent, count) {
  for (const { calls } of reading(world, count)) await parent.calls(calls);
}
const idle = (of, { sessionId }) => until(async () => (await of.rpc("get", sessionId)).status === "idle");

test("a long one-shot folds at the defaults, keeps its task and its prefix, and recalls", async () => {
  const exit = call("submit_and_exit", { summary: "All of it was read.", verified: true });
  const parent = world.role(...reading(world, 30), ...recalling, exit);
  const { code, output } = await world.cline([parent.task]);
  expect(code, output).toBe(0);
  expectRecalled(parent.requests);
  const sent = parent.requests.map(({ messages }) => JSON.stringify(messages).slice(0, -1));
  const cuts = sent.filter((request, index) => index > 0 && !request.startsWith(sent[index - 1]));
  expect(cuts.length).toBeOneOf([1, 2]);
  for (const request of sent) expect(request).toContain(parent.task);
  expect(Math.max(...sent.map(({ length }) => length)) / 3).toBeLessThan(100_000);
});

test("in a small window it acts before Cline does, which it would without; /crew context tells of both", async () => {
  setWindow(world, 32_000);
  const parent = await host.session({ config: BASIC });
  await readAll(parent, 12);
  expect(isFolded(parent.requests().at(-1))).toBe(true);
  expect(parent.requests().some(wasCompacted)).toBe(false);
  expect(await parent.command("/crew context")).toMatch(
    /^Size: about [\d.]+k tokens sent, of [\d.]+k .*\nFolded: \d+ replies .* \d+ read_files.*\nEstimated saving: .*\nLimit: 32.0k tokens, the window of openai-compatible\/scripted/,
  );
  const id = firstChapterId(parent.requests().at(-1));

  world.settings({ context: { enabled: false } });
  await parent.call("list_skills");
  expect(isFolded(parent.requests().at(-1))).toBe(false);
  expect(wasCompacted(parent.requests().at(-1))).toBe(true);
  expect(await parent.command("/crew context")).toContain("Folding is off");
  expect((await parent.call("recall_output", { id })).text).toContain("chapter 0, line 100");
});

test("the same id is recalled after the worker is restarted, and after a resume in another process", async () => {
  world.settings({ context: { models: { [SCRIPTED.modelId]: SMALL_CONTEXT } } });
  const first = await startHost(world, { CLINE_PLUGIN_IDLE_TIMEOUT_MS: "1500" });
  const parent = await first.session();
  await readAll(parent, 7);
  const id = firstChapterId(parent.requests().at(-1));
  const page = await parent.call("recall_output", { id });
  expect(page.text).toContain("chapter 0, line 100");
  await sleep(2500);
  expect(await parent.call("recall_output", { id })).toEqual(page);
  await idle(first, parent);
  await first.kill();

  const resumed = await host.session({ sessionId: parent.sessionId, resume: true });
  expect(await resumed.command("/crew context")).toMatch(/Folded: .*Limit: 20.0k tokens, from crew.yaml/s);
  expect(await resumed.call("recall_output", { id })).toEqual(page);
  expect(firstChapterId(resumed.requests().at(-1))).toBe(id);
});

test("a window in Cline's catalog is looked up once the history is long, and not before", async () => {
  const saved = join(world.dataDir, "plugins/subagents/models/cline.json");
  const parent = await host.session({ config: { providerId: "cline", modelId: "anthropic/claude-haiku-4.5" } });
  await readAll(parent, 2);
  expect(existsSync(saved)).toBe(false);
  await readAll(parent, 4);
  expect(existsSync(saved)).toBe(true);
  expect(await parent.command("/crew context")).toMatch(
    /Nothing is folded.*Limit: 200.0k tokens, the window of cline/s,
  );
});

test("the CLI finds the catalog too", async () => {
  const saved = join(world.dataDir, "plugins/subagents/models/cline.json");
  rmSync(saved, { force: true });
  const parent = world.role(
    ...reading(world, 6),
    call("submit_and_exit", { summary: "All of it was read.", verified: true }),
  );
  const { code, output } = await world.cline(["-P", "cline", "-m", "anthropic/claude-haiku-4.5", parent.task]);
  expect(code, output).toBe(0);
  expect(JSON.parse(readFileSync(saved, "utf8")).models).toContainEqual(
    expect.objectContaining({ id: "anthropic/claude-haiku-4.5", window: 200_000 }),
  );
});

test("/crew context says when the defaults apply, and why settings do not", async () => {
  const parent = await host.session();
  await parent.call("list_skills");
  const project = world.write(".cline/crew.yaml", "context:\n  max-input-tokens: 12000\n");
  const untrusted = await parent.command("/crew context");
  expect(untrusted).toContain(
    "120.0k tokens, the default, because the window of openai-compatible/scripted is unknown",
  );
  expect(untrusted).toContain('"context" is ignored');
  rmSync(project);
  world.settings({ context: { compactAt: 75 } });
  expect(await parent.command("/crew context")).toMatch(/not applied: .*crew.yaml:2: context.compactAt/);
});
