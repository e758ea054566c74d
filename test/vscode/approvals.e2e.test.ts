// A child never gets more than the extension would allow its parent.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { connect } from "../support/mcp-client.ts";
import { shell } from "../support/steps.ts";
import { until } from "../support/world.ts";
import { bundleOf, editorWorld, openWindow } from "./extension.ts";

const ALL = { readFiles: true, editFiles: true, executeSafeCommands: true, useBrowser: true, useMcp: true };

const autoApprove = (world, actions) =>
  world.write(
    join(world.dataDir, "globalState.json"),
    JSON.stringify({ autoApprovalSettings: { actions: { ...ALL, ...actions } } }),
  );
const has = (world, file) => existsSync(join(world.workspace, file));
const waitingCall = (world) =>
  until(() => world.query("SELECT progress ->> '$.request.text' AS text FROM runs WHERE status = 'waiting'")[0]?.text);
/** Runs the command that the user is shown, as it is written. */
const approveAsTold = (world, next) => world.exec("sh", ["-c", next.match(/`(.+)`/)[1]], { cwd: world.home });

test("under the plugin a child edits by default, and its commands wait", async () => {
  const world = await editorWorld({ install: true });
  const extension = world.extension({ bundle: await bundleOf("0.0.78") });
  await world.repair(["--yes"]);
  world.settings({ approvals: "auto" });
  const { parent } = await openWindow(world, extension);

  const edit = call("editor", { path: join(world.workspace, "edited"), new_text: "x" });
  const child = world.role(edit, shell("touch ran"), "Done.", shell("touch again"), "Done again.");
  const { sessionId, notes } = await parent.call("start_subagent", { task: child.task, preset: "anvil" });
  expect(notes.join()).toMatch(/settings say: commands\. `approvals: auto` does not.*crew\.mjs approve ID/);
  const waiting = await parent.wait(sessionId);
  expect(waiting).toMatchObject({ status: "waiting", text: expect.stringContaining("touch ran") });
  expect(waiting.next).not.toContain("/crew approve");
  expect([has(world, "edited"), has(world, "ran")]).toEqual([true, false]);
  expect(await approveAsTold(world, waiting.next)).toMatchObject({ code: 0 });
  await until(() => child.requests.length === 3);
  expect([(await parent.wait(sessionId)).status, has(world, "ran")]).toEqual(["completed", true]);

  await parent.call("message_subagent", { sessionId, prompt: "Once more." });
  expect(await waitingCall(world)).toContain("touch again");
  autoApprove(world, {});
  await until(() => has(world, "again"));
});

test("over MCP it holds for read-only shells, reads, grandchildren, steps, checks and prepare", async () => {
  const world = await editorWorld();
  const { use } = await connect(world, { name: "Cline", args: ["--workspace", world.workspace] });
  async function answer(verdict, text) {
    expect(await waitingCall(world)).toContain(text);
    const [{ id }] = world.query("SELECT progress ->> '$.request.id' AS id FROM runs WHERE status = 'waiting'");
    expect((await world.crew([verdict, id])).code).toBe(0);
    await until(() => world.query("SELECT 1 FROM runs WHERE progress ->> '$.request.id' = ?", id).length === 0);
  }
  const ended = (id) =>
    until(async () => {
      const run = await use("get_subagent", { sessionId: id });
      return /completed|failed/.test(run.status) && run;
    });

  world.write("notes.txt", "the answer is 42");
  const read = call("read_files", { files: [{ path: join(world.workspace, "notes.txt") }] });
  const thenNoReads = () => autoApprove(world, { executeSafeCommands: false, readFiles: false }) && read;
  const scout = world.role(shell("cat notes.txt"), thenNoReads, "Done.");
  const started = await use("start_subagent", { task: scout.task });
  await answer("deny", "cat notes.txt");
  await answer("deny", "notes.txt");
  await ended(started.sessionId);
  expect(JSON.stringify(scout.requests.at(-1).results)).toMatch(/denied.*denied/);
  expect(JSON.stringify(scout.requests.at(-1).results)).not.toContain("42");

  world.preset("lead", { description: "Leads.", subagents: true });
  world.settings({ worktrees: { prepare: "echo prepared" } });
  const grandchild = world.role(shell("touch deep"), "Done.");
  const lead = world.role(call("start_subagent", { task: grandchild.task, preset: "anvil" }), "Done.");
  const step = { task: lead.task, preset: "lead", isolation: "worktree", check: "touch checked" };
  world.workflow("nested", { steps: { step } });
  const workflow = await use("run_workflow", { name: "nested" });
  await answer("approve", "echo prepared");
  await answer("approve", "touch deep");
  await answer("deny", "touch checked");
  expect((await ended(workflow.sessionId)).error).toContain("did not approve this command: touch checked");

  const other = await connect(world, { args: ["--workspace", world.workspace] });
  await other.use("start_subagent", { task: world.role(shell("touch free"), "Done.").task, preset: "anvil" });
  await until(() => has(world, "free"));
});
