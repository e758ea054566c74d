import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { startHost } from "../support/host.ts";
import { shell } from "../support/steps.ts";
import { openTerminal } from "../support/terminal.ts";
import { createWorld, gate, STALL, until } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createWorld();
});
afterAll(() => world.close());

const status = async (...flags) => JSON.parse((await world.crew(["status", "--json", ...flags])).stdout).runs;

test("with nothing to show it says what to do, and wrong usage has its own code and a suggestion", async () => {
  expect(await world.crew(["status"])).toEqual({ code: 0, output: expect.stringContaining("Start one with crew run") });
  expect(existsSync(world.ledgerFile)).toBe(false);
  expect(await world.crew(["stauts"])).toEqual({ code: 2, output: expect.stringContaining("Did you mean status?") });
  expect(await world.crew(["stop"])).toEqual({ code: 2, output: expect.stringContaining("either an id or --all") });
  expect((await world.crew(["log", "--help"])).output).toContain("Examples:");
});

test("another process sees a run, follows its log, answers it and continues it, with no escape getting through", async () => {
  host = await startHost(world);
  parent = await host.session();
  const child = world.role(
    shell(String.raw`printf '\033[31mred\033[0m\n'; seq 30`),
    call("ask_parent", { question: "Which\u001b[2J colour?" }),
    { text: "Blue it is.\u001b]0;title\u0007", usage: { input: 1000, output: 500, cost: 0.5 } },
    "Green, then.",
  );
  const id = await parent.start({ task: child.task, preset: "anvil", label: "paint\u001b[1m" });
  const log = world.crew(["log", id.slice(5, 9), "--follow"]);
  await until(async () => (await status())[0].status === "waiting");
  const table = (await world.crew(["status"])).output;
  expect(table).toMatch(/^ID +RUN +STATE +TIME +TOKENS +COST +ACTIVITY\n\w{6} +paint +waiting .*asks: Which colour\?/);

  expect((await world.crew(["send", id, "Blue,", "please."])).output).toContain("Answered");
  const { code, output } = await log;
  expect(code).toBe(0);
  expect(output).toMatch(
    /^> Play role.*\$ run_commands: printf.* {2}red\n.*… 19 more lines.*Blue, please.*< Blue it is\.\n.*completed/s,
  );
  expect(table + output).not.toContain("\u001b");
  expect(await status()).toMatchObject([{ id, status: "completed", tokens: 1720, cost: 0.5, kind: "subagent" }]);

  expect((await world.crew(["send", id, "Make it green."])).stdout).toBe("Green, then.\n");
  expect(await world.crew(["log", "pant"])).toEqual({ code: 1, output: expect.stringContaining("Did you mean") });
  const elsewhere = { cwd: join(world.home, "elsewhere") };
  mkdirSync(elsewhere.cwd);
  expect((await world.crew(["status"], elsewhere)).output).toContain("No runs here");
  expect((await world.crew(["status", "--all"], elsewhere)).output).toContain(`${world.workspace}\nID`);
});

test("a label with a space is suggested from its start, and /crew send takes it bare or in quotes", async () => {
  const child = world.role(STALL);
  const id = await parent.start({ task: child.task, label: "slow and steady", notifyParent: false });
  expect((await world.crew(["log", "slow"])).output).toContain('Did you mean "slow and steady"?');
  for (const [name, text] of [
    ["Slow and steady", "Go left."],
    ['"slow and steady"', "Go right."],
  ]) {
    expect(await parent.command(`/crew send ${name} ${text}`)).toBe("Sent to slow and steady.");
    await until(() => child.requests.at(-1)?.prompts.at(-1).includes(`\n${text}`));
  }
  await world.crew(["stop", id]);
});

test("watch draws a live tree of a workflow, heeds NO_COLOR, and stop --all ends everything quietly", async () => {
  const first = gate("Mapped.");
  const each = world.role(STALL);
  world.workflow("tidy", {
    steps: {
      map: { task: world.role(first).task },
      fix: { needs: "map", foreach: ["a.js", "日本.js"], task: each.task },
      sum: { needs: "fix", task: "Never reached." },
    },
  });
  await parent.call("run_workflow", { name: "tidy" });
  const [watch, colourless] = [{}, { NO_COLOR: "1" }].map((env) =>
    openTerminal(world, [world.crewBin, "watch"], { env }),
  );
  await watch.shows(/tidy +running.*\n\w+ {4}map +running.*thinking\n +fix +pending\n +sum +pending/);
  const piped = world.crew(["watch"]);
  await new Promise((resolve) => piped.child.stdout.once("data", resolve));
  first.open();
  for (const terminal of [watch, colourless])
    await terminal.shows(/map +completed.*\n +fix +running +0 of 2 done\n\w+ {6}fix: a\.js +running/);
  expect(watch.screen().match(/ID +RUN/g)).toHaveLength(1);
  expect([watch, colourless].map(({ raw }) => raw().includes("\u001b[36m"))).toEqual([true, false]);

  const steers = parent.steers().length;
  expect(await world.crew(["stop", "--all"])).toEqual({
    code: 0,
    output: expect.stringMatching(/^(.*: stopped\.\n){3}$/),
  });
  expect((await piped).output).toMatch(/map \(\w+\): completed\n.*tidy \(\w+\): stopped: The user stopped it\.\n$/s);
  expect((await world.crew(["log", "tidy"])).output).toMatch(/fix: a\.js \(\w+\): stopped.*fix: unfinished/s);
  await parent.call("list_skills");
  expect(parent.steers()).toHaveLength(steers);
  watch.press("\u0003");
  expect(await watch.exited).toBe(130);
});

test("a run whose process was killed is not shown as running", async () => {
  const child = world.role(STALL);
  const id = await parent.start({ task: child.task });
  await until(() => child.requests.length > 0);
  await host.kill();
  expect((await status()).find((run) => run.id === id).status).toBe("interrupted");
});
