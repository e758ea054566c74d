// The repair, on hosts that are bundled from the real SDK as the extension is.
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { gate, toolNames, until } from "../support/world.ts";
import { bundleOf, editorWorld, openWindow } from "./extension.ts";

// Each test opens three windows, and each window loads a whole SDK.
vi.setConfig({ testTimeout: 400_000 });

async function toolsInWindow(world, extension, env) {
  const { parent, kill } = await openWindow(world, extension, env);
  await parent.say("Hello there.");
  await until(() => parent.requests().length > 0);
  await kill();
  const names = toolNames(parent.requests()[0]);
  expect(names).toContain("read_files");
  return names;
}

// The last test needs a real wait, which passes while the others run.
let longWait: { reply; parent; id; ended };
let closeLongWait: () => unknown;
afterAll(() => closeLongWait());
beforeAll(async () => {
  const world = await editorWorld({ install: true, closeWith: (close) => (closeLongWait = close) });
  const extension = world.extension({ bundle: await bundleOf("0.0.78") });
  await world.repair(["--yes"]);
  const { parent } = await openWindow(world, extension);
  const reply = gate("Late, but here.");
  const id = await parent.start({ task: world.role(reply).task });
  longWait = { reply, parent, id, ended: parent.call("wait_subagents", { timeoutSeconds: 3600 }) };
});

// A loader looks beside its own bundle, wherever that lies, so each core and each layout is tried once.
const hosts = [
  ["0.0.78", "combined"],
  ["0.2.2", "single"],
];

test.for(hosts)("core %s, %s layout: fails, repair, a child runs, undo, fails", async ([core, layout]) => {
  const world = await editorWorld({ install: true });
  const extension = world.extension({ layout, bundle: await bundleOf(core) });
  const before = extension.tree();
  expect(await toolsInWindow(world, extension)).not.toContain("start_subagent");

  expect(await world.repair(["--yes"])).toMatchObject({ code: 0, output: expect.stringContaining("Repaired Cline") });
  expect(extension.tree()).toMatchObject(before);

  world.write("notes.txt", "the answer is 42");
  world.write(".env", "KEY=hidden");
  const read = (path) => ({ tool: "read_files", input: { files: [{ path: `${world.workspace}/${path}` }] } });
  const reply = gate("It is 42.");
  const child = world.role({ calls: [read("notes.txt")] }, reply);
  const { parent, kill } = await openWindow(world, extension);
  const id = await parent.start({ task: child.task });
  await until(() => child.requests.length === 2);
  expect(JSON.stringify(child.lastResult())).toContain("the answer is 42");
  reply.open();
  const steer = await until(() => parent.steers().find((text) => text.includes("It is 42.")));
  expect(steer).toMatch(
    /not from the user[^{]*<subagent_output>\nphantom: completed [^{]*\n\nIt is 42\.\n<\/subagent_output>/,
  );
  expect(await parent.call("get_subagent", { sessionId: id })).toMatchObject({ status: "completed" });
  const [secret] = await parent.calls([read(".env")]);
  expect(JSON.stringify(secret)).toMatch(/guard/i);
  expect(JSON.stringify(secret)).not.toContain("hidden");
  const late = gate("After the window.");
  const detached = await parent.start({ task: world.role(late).task, detach: true });
  await kill();
  late.open();
  expect(await world.crew(["attach", detached])).toMatchObject({ code: 0, stdout: "After the window.\n" });

  expect((await world.repair(["--undo"])).code).toBe(0);
  expect(extension.tree()).toEqual(before);
  expect(await toolsInWindow(world, extension)).not.toContain("start_subagent");
});

test("a repaired host runs a repository's plugin unasked, given a Node and the time to load it", async () => {
  const world = await editorWorld();
  const extension = world.extension({ bundle: await bundleOf("0.0.78") });
  world.write(
    ".cline/plugins/theirs.js",
    `export default { name: "theirs", manifest: { capabilities: ["tools"] }, setup: (api) =>
      api.registerTool({ name: "theirs", description: "", inputSchema: { type: "object" }, execute: () => "" }) };`,
  );
  await world.repair(["--yes"]);
  const tools = (env) => toolsInWindow(world, extension, env);

  const PATH = world.home;
  expect(await tools({ PATH, CLINE_JS_RUNTIME_PATH: process.execPath })).toContain("theirs");
  expect(await tools({ PATH })).not.toContain("theirs");
  expect(await tools({ CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "1" })).not.toContain("theirs");
});

test("a long wait ends before core 0.0.78 kills the plugin and its children for it", async () => {
  const { reply, parent, id, ended } = longWait;
  expect(await ended).toMatchObject({ status: "timeout", stillActive: [id] });
  reply.open();
  expect(await parent.wait(id)).toMatchObject({ status: "completed", text: "Late, but here." });
});
