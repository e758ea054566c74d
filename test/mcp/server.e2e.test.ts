import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { COMPILE_CACHE } from "../support/host.ts";
import { connect } from "../support/mcp-client.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { createWorld, gate, toolNames, until } from "../support/world.ts";

const LOCAL = { env: { CLINE_SESSION_BACKEND_MODE: "local", NODE_COMPILE_CACHE: COMPILE_CACHE } };
let world;
let settingsFile;
beforeEach(async () => {
  world = await createWorld({ install: false });
  settingsFile = join(world.dataDir, "settings/cline_mcp_settings.json");
});
afterEach(() => world.close());

test("a wait reports progress, ends before the client's time-out, survives a cancel, and loses nothing", async () => {
  const { client, use } = await connect(world, { args: ["--timeout", "3"], root: world.workspace });
  expect((await client.listTools()).tools.map(({ name }) => name)).toHaveLength(12);
  const held = gate("Found it.");
  const child = world.role(held);
  const { sessionId, next } = await use("start_subagent", { task: child.task, label: "scout" });
  expect(next).toContain("wait_subagents");
  await until(() => child.requests.length > 0);
  expect(cwdOf(child.requests[0])).toBe(world.workspace);

  const progress = [];
  const waited = await use("wait_subagents", { timeoutSeconds: 900 }, { onprogress: (note) => progress.push(note) });
  expect(waited).toMatchObject({ status: "timeout", stillActive: [sessionId] });
  expect(progress[0]).toMatchObject({ progress: 1, message: "1 active. scout: thinking" });
  await expect(use("wait_subagents", {}, { timeout: 100 })).rejects.toThrow(/timed out/);
  held.open();
  expect((await use("wait_subagents", { _round: 1 })).results).toMatchObject([
    { status: "completed", text: "Found it." },
  ]);
  expect(await use("start_subagent", { tsak: "x" })).toMatchObject({
    isError: true,
    error: expect.stringContaining('Did you mean "task"'),
  });
  await expect(use("ask_parent")).rejects.toThrow("Unknown tool");
});

test("the extension must name its project, and a client that leaves takes the server and its commands along", async () => {
  const { client, use } = await connect(world, { name: "Cline" });
  const { tools } = await client.listTools();
  expect(tools[0].inputSchema.required).toEqual(["task", "workspace"]);
  const { task } = world.role(shell("sleep 984"), "Resumed.");
  expect((await use("start_subagent", { task })).error).toContain("workspace is required");
  expect((await use("start_subagent", { task, workspace: world.home })).error).toContain("is no project");
  const autoApprovalSettings = { actions: { executeSafeCommands: true } };
  world.write(join(world.dataDir, "globalState.json"), JSON.stringify({ autoApprovalSettings }));
  const { sessionId } = await use("start_subagent", { task, preset: "anvil", workspace: world.workspace });
  await until(() => world.processes().includes("sleep 984"));
  await client.close();
  await until(() => world.processes().length === 0);

  const later = await connect(world, { args: ["--workspace", world.workspace] });
  expect(await later.use("get_subagent", { sessionId })).toMatchObject({ status: "interrupted", isError: false });
  await later.use("message_subagent", { sessionId, prompt: "Go on." });
  expect((await later.use("wait_subagents")).results[0].text).toBe("Resumed.");
});

test("install keeps what is there, reaches an older extension's file, and leaves a broken one alone", async () => {
  const theirs = { other: { command: "other", args: ["x"], odd: true } };
  world.write(settingsFile, JSON.stringify({ note: "mine", mcpServers: theirs }), 0o600);
  const storage = (editor) => join(world.home, editor, "User/globalStorage/saoudrizwan.claude-dev");
  mkdirSync(storage(".config/Code"), { recursive: true });
  mkdirSync(storage(".var/app/com.vscodium.codium/config/VSCodium"), { recursive: true });
  const broken = world.write(
    join(storage(".cursor-server/data"), "settings/cline_mcp_settings.json"),
    '{"mcpServers": {',
  );
  const read = (file) => JSON.parse(readFileSync(file, "utf8"));

  expect(await world.crew(["mcp", "install"])).toEqual({
    code: 1,
    output: expect.stringContaining(`${broken} was left`),
  });
  expect(readFileSync(broken, "utf8")).toBe('{"mcpServers": {');
  const { crew } = read(join(storage(".config/Code"), "settings/cline_mcp_settings.json")).mcpServers;
  expect(read(settingsFile)).toEqual({ note: "mine", mcpServers: { ...theirs, crew } });
  const inFlatpak = join(storage(".var/app/com.vscodium.codium/config/VSCodium"), "settings/cline_mcp_settings.json");
  expect(read(inFlatpak).mcpServers).toEqual({ crew });
  expect(crew.autoApprove.join(" ")).toBe(
    "get_subagent wait_subagents list_agent_presets list_skills get_skill read_handoff",
  );
  expect(statSync(settingsFile).mode & 0o077).toBe(0);

  world.write(
    settingsFile,
    JSON.stringify({ mcpServers: { ...theirs, crew: { ...crew, timeout: 30, autoApprove: [], command: "old" } } }),
  );
  await world.crew(["mcp", "install"]);
  expect(read(settingsFile).mcpServers.crew).toEqual({ ...crew, timeout: 30, autoApprove: [] });
  await world.crew(["mcp", "uninstall"]);
  expect(read(settingsFile).mcpServers).toEqual(theirs);
});

test("the real Cline, without the plugin, delegates through it, and the child gets no crew of its own", async () => {
  await world.crew(["mcp", "install"]);
  const { mcpServers } = JSON.parse(readFileSync(settingsFile, "utf8"));
  world.write(settingsFile, JSON.stringify({ mcpServers: { crew: { ...mcpServers.crew, timeout: 15 } } }));
  const long = `${'"quoted"\n'.repeat(1500)}The end.`;
  const held = gate(long);
  const child = world.role(held);
  const pages = [];
  const parent = world.role(
    call("crew__start_subagent", { task: child.task, preset: "anvil" }),
    call("crew__wait_subagents"),
    () => held.open() ?? call("crew__wait_subagents", { _round: 1 }),
    ({ results }) => {
      const result = results.at(-1).value.structuredContent;
      if (result.status === "timeout") return call("crew__wait_subagents", { _round: results.length });
      const { text, nextOffset, sessionId } = result.results?.[0] ?? result;
      pages.push(text);
      return nextOffset ? call("crew__get_subagent", { sessionId, offset: nextOffset }) : "Done.";
    },
  );
  const { code, output } = await world.cline(["--act", parent.task], LOCAL);
  expect(code, output).toBe(0);
  expect(parent.requests[2].results[1].text).toContain("Call wait_subagents again");
  expect(pages.join("")).toBe(long);
  expect(toolNames(child.requests[0]).filter((name) => name.includes("subagent"))).toEqual([]);

  await world.crew(["install"]);
  const withBoth = world.role("Seen.");
  await world.cline(["--act", withBoth.task], LOCAL);
  expect(toolNames(withBoth.requests[0]).filter((name) => name.includes("start_subagent"))).toEqual(["start_subagent"]);
});

test("a run stays within reach after its client has named another project", async () => {
  const { use } = await connect(world, { name: "Cline" });
  const other = join(world.home, "other");
  mkdirSync(other);
  const [first, second] = [world.role("One.", "One more."), world.role("Two.")];
  const { sessionId } = await use("start_subagent", { task: first.task, workspace: world.workspace });
  const later = await use("start_subagent", { task: second.task, workspace: other });

  const waited = await use("wait_subagents", { sessionIds: [sessionId, later.sessionId] });
  expect(waited).toMatchObject({ status: "done" });
  expect(waited.results.map(({ text }) => text).sort()).toEqual(["One.", "Two."]);
  expect(await use("message_subagent", { sessionId, prompt: "Go on." })).toMatchObject({ isError: false });
  expect((await use("wait_subagents")).results[0].text).toBe("One more.");
  expect(cwdOf(first.requests[1])).toBe(world.workspace);
});
