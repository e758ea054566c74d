import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { shell } from "../support/steps.ts";
import { openTerminal } from "../support/terminal.ts";
import { CLINE, createWorld, STALL, until } from "../support/world.ts";

let world;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

test("in the real TUI a person sees the crew, approves, denies, stops, is woken by a result, and sees what quitting cuts off", async () => {
  world.settings({ approvals: "ask" });
  const report = `All done.\u001b]0;taken\u0007 ${"And so on. ".repeat(40)}THE-END`;
  const builder = world.role(shell("touch yes.txt"), shell("touch no.txt"), {
    text: report,
    usage: { input: 900, output: 100, cost: 0.25 },
  });
  const thinker = world.role(STALL);
  const start = (role, label, options) => call("start_subagent", { task: role.task, label, ...options }).calls[0];
  const parent = world.role(
    { calls: [start(builder, "builder", { preset: "anvil" }), start(thinker, "thinker", { notifyParent: false })] },
    "They are on their way.",
  );
  const env = { CLINE_DISABLE_CLINE_PASS_NOTICE: "1", CLINE_SESSION_BACKEND_MODE: "local" };
  const tui = openTerminal(world, [CLINE], { env, rows: 80 });
  const request = () =>
    world.query("SELECT progress ->> '$.request.text' AS text FROM runs WHERE label = 'builder'")[0].text;

  await tui.shows(/scripted/);
  await tui.enter(parent.task);
  await tui.shows(/"text": "Started builder on openai-compatible\/scripted\."/);
  await until(() => request() && thinker.requests.length > 0);
  await tui.enter("/crew ");
  await tui.shows(/builder +waiting +\d+s +110 +\? +needs approval/);
  expect(tui.screen()).toMatch(/thinker +running +\d+s +0 +\$0\.00 +thinking/);
  expect(tui.screen()).toContain("builder asks to run run_commands: touch yes.txt");

  await tui.enter("/crew approve builder");
  await until(() => request()?.includes("no.txt"));
  await tui.enter("/crew stop thinker");
  await tui.shows("Stopping thinker.");
  await tui.enter("/crew deny builder");
  await until(() => parent.requests.at(-1).prompts.join().includes("THE-END"));
  expect(world.git("status", "--short")).toBe("?? yes.txt\n");

  const [{ id }] = world.query("SELECT id FROM runs WHERE label = 'builder'");
  const reader = world.role(call("get_subagent", { sessionId: id }), "I have read it.");
  await tui.enter(reader.task);
  await tui.shows(
    /"status": "completed",\s+"begins": "All done\..*\s+"sessionId": "crew_\w+",\s+"label": "builder",\s+\.\.\. \d+ more lines/,
  );
  await tui.enter("/crew show builder");
  await tui.shows(/builder \(crew_\w+\): completed, \d+s, 1\.2k tokens, over \$0\.25.*\$ run_commands: touch no\.txt/s);
  expect(tui.raw()).not.toContain("\u001b]0;taken");

  const dreamer = world.role(STALL);
  await tui.enter(world.role({ calls: [start(dreamer, "dreamer")] }, "It is on its way.").task);
  await tui.shows("It is on its way.");
  await tui.enter("/quit");
  await tui.shows(/^crew: dreamer was interrupted\. To go on: crew send crew_\w+ "Go on\."$/m);
}, 120_000);
