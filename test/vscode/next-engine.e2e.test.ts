// MCP and the file hook, on the SDK of extension 4.1.13, bundled and wired as there.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../support/mcp-client.ts";
import { until } from "../support/world.ts";
import { bundleOf, editorWorld, openWindow } from "./extension.ts";

const WIRING = new URL("wiring.js", import.meta.url).href;

test("an MCP result reaches the model as marked prose, escaped once and uncut", async () => {
  const world = await editorWorld();
  await world.crew(["mcp", "install"]);
  const { parent } = await openWindow(world, world.extension({ bundle: await bundleOf("0.0.78") }), { WIRING });
  const long = `${'say "hi"\n'.repeat(1500)}The end.`;
  await parent.call("crew__start_subagent", { task: world.role(long).task, workspace: world.workspace });

  const pages = [];
  for (let next = ["crew__wait_subagents", {}]; next; ) {
    const { text } = (await parent.call(...next)).content[0];
    const [, facts, page] = text.match(/<subagent_output>\n(phantom: completed .*?)\n\n(.*)\n<\/subagent_output>$/s);
    pages.push(page);
    const [sessionId, offset] = ["sessionId", "nextOffset"].map((name) => facts.match(`${name}: (.+)`)?.[1]);
    next = offset && ["crew__get_subagent", { sessionId, offset }];
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.join("")).toBe(long);
  expect(parent.requests().at(-1).results.at(-1).text).toContain(String.raw`\nsay \"hi\"\n`);
});

test("a block's reason, which the SDK drops, reaches the user at once and the model in its next turn", async () => {
  const world = await editorWorld();
  world.write(".env", "KEY=hidden");
  const told = join(world.home, "told");
  world.settings({ notify: `cat >> ${told}.part && mv ${told}.part ${told}` });
  expect((await world.crew(["hooks", "install"])).output).not.toContain("Restart");
  const { parent, rpc } = await openWindow(world, world.extension({ bundle: await bundleOf("0.0.78") }), { WIRING });
  const read = (path) => ({ tool: "read_files", input: { files: [{ path: join(world.workspace, path) }] } });
  const timesTold = () => JSON.stringify(parent.requests().at(-1).messages).split("Blocked by the crew").length - 1;

  void parent.calls([read(".env")]);
  await until(() => existsSync(told));
  expect(JSON.parse(world.read("../home/told"))).toMatchObject({
    event: "blocked",
    summary: expect.stringMatching(/^Blocked by the crew guard.*\.env/),
  });
  await until(async () => (await rpc("get", parent.sessionId)).status !== "running");

  const before = parent.requests().length;
  await parent.calls([read("notes.txt")]);
  expect(JSON.stringify(parent.requests()[before].messages)).not.toContain("Blocked by the crew");
  expect(timesTold()).toBe(1);
  await parent.calls([read("more.txt")]);
  expect(timesTold()).toBe(1);
  expect((await world.crew(["hooks", "install", "--global"])).output).toContain("Restart the editor");
});

test("in code-server the server offers its tools until the repair makes the plugin run", async () => {
  const world = await editorWorld({ install: true });
  world.extension({ editor: ".local/share/code-server", bundle: await bundleOf("0.0.78") });
  const offered = async (...args) => (await (await connect(world, { name: "Cline", args })).client.listTools()).tools;
  expect(await offered("--unless-plugin")).toHaveLength(12);
  expect((await world.repair(["--yes"])).output).toContain("Repaired Cline 4.1.13 in code-server");
  expect(await offered("--unless-plugin")).toEqual([]);
  expect(await offered()).toHaveLength(12);
});
