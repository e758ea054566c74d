import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PROGRESS, stageWave } from "../../bench/staged-runs.ts";
import { GuardLog } from "../../src/guard/log.ts";
import { HandoffStore } from "../../src/handoff/store.ts";
import { call } from "../../src/testing/index.ts";
import { cwdOf, shell } from "../support/steps.ts";
import { STALL, until } from "../support/world.ts";
import { createStage, exchange, withBrowser } from "./stage.ts";

const { test, open } = withBrowser();

test("a real workflow is watched, approved, messaged, stopped and merged from the page, then reported", async () => {
  const stage = await createStage();
  stage.write("a.txt", "old\n");
  stage.write(".env", "A=1\n");
  stage.settings({ approvals: "ask" });
  const priced = (reply) => ({ ...reply, usage: { input: 1000, output: 0, cost: 0.25 } });
  const scout = stage.role(priced(call("save_handoff", { path: "map.md", content: "The map." })), "Mapped.");
  const builder = stage.role(
    shell("cat .env"),
    shell("touch unwanted.txt"),
    (request) => call("editor", { path: join(cwdOf(request), "a.txt"), old_text: "old", new_text: "new" }),
    "Built.",
  );
  const dawdler = stage.role(STALL);
  stage.workflow("job", {
    steps: {
      scout: { task: scout.task },
      build: { preset: "anvil", needs: ["scout"], isolation: "worktree", merge: false, task: builder.task },
      dawdle: { needs: ["scout"], task: dawdler.task },
    },
  });
  const page = await open((await stage.ui()).link);
  await page.sees(".empty", "Nothing has run in workspace yet");
  const run = stage.crew(["run", "--workflow", "job", "--budget", "3"]);

  await page.sees(".banner", "build needs your approval");
  expect(await page.title()).toBe("1 to approve · workspace · crew");
  await page.keyboard.press("a");
  await page.sees(".notice pre", "run_commands: touch unwanted.txt");
  await page.sees(".facts", /Waited on\s*scout/);
  expect(await page.locator(".step").allTextContents()).toEqual(["scoutdone", "buildwaiting", "dawdlerunning"]);
  expect([await page.locator(".edge").count(), await page.locator(".link").count()]).toEqual([2, 2]);
  await page.sees(".spending", "$0.25 of $3");
  await page.locator(".buttons [aria-disabled=false]").first().waitFor();
  for (const key of ["a", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await page.sees(".request .patch", /a\.txt-old\+new$/);
  await page.button(/^Approve/).click();
  await page.sees(".reply", "Built.");
  await page.sees(".deed", "You denied run_commands: touch unwanted.txt");
  await page.locator("summary", { hasText: /touch unwanted\.txt\s*denied/ }).click();
  await page.sees(".result", "The user denied this call");
  await page.tab("Guard");
  await page.sees(".panel li", /Blocked secret-read.*cat \.env/);

  await page.choose("scout");
  await page.tab("Handoffs");
  await page.sees("details", /map\.md\s*saved\s*The map\./);

  await page.button(/^dawdle/).click();
  await page.getByLabel("Message").fill("Hurry up.");
  await page.keyboard.press("Enter");
  await until(() => dawdler.requests.at(-1)?.prompts.at(-1).includes("Hurry up."));
  await page.sees(".sent", "Delivered: Hurry up.");
  await page.button("Stop").click();
  await page.button("Confirm stop").click();
  await page.sees(".notice", "It was stopped by the user.");
  expect((await run).code).toBe(1);
  await page.sees(".step", "dawdlestopped");

  await page.choose("build");
  const report = await open(await stage.report());
  stage.write("a.txt", "mine\n");
  await page.button(/^Merge/).click();
  await page.sees(".panel", /as git reports them.*a\.txt.*-old\+new/);
  await page.button("Confirm merge").click();
  await page.sees(".composer .problem", "Your files were not changed, because these conflict: a.txt");
  stage.write("a.txt", "old\n");
  await page.button(/^Merge/).click();
  // An edit by hand shows by itself, and takes back the first press.
  stage.write(join(cwdOf(builder.requests[0]), "b.txt"), "by hand\n");
  await page.sees(".panel", "+by hand");
  await page.button(/^Merge/).click();
  await page.button("Confirm merge").click();
  await page.sees(".panel", /What it changed in the files.*a\.txt.*-old.*\+new/s);
  expect(stage.read("a.txt")).toBe("new\n");
  expect(stage.git("status", "--short")).not.toContain("unwanted");

  await report.choose("build");
  await report.sees(".reply", "Built.");
  await report.tab("Changes");
  await report.sees(".panel", /as git reports them.*-old\+new/);
  await report.sees(".spending", "$0.25 of $3");
  expect(await report.button(/Merge$|Stop|Send/).count()).toBe(0);
  expect(report.addresses).toEqual([report.url()]);
}, 120_000);

test("a workflow is resumed with a higher budget, sent back at its gate, continued and undone from the page", async () => {
  const stage = await createStage();
  const dear = { ...shell("echo 1 > a.txt"), usage: { input: 1000, output: 0, cost: 0.6 } };
  const builder = stage.role(dear, "Built.", shell("echo 2 > a.txt"), "Revised.", "Nothing to add.");
  stage.workflow("job", {
    steps: {
      build: { preset: "anvil", task: builder.task },
      look: { needs: "build", approve: "Is it good?", loop: { to: "build" } },
    },
  });
  expect((await stage.crew(["run", "-w", "job", "--budget", "0.5", "--check", "test -s a.txt"])).code).toBe(3);
  const ui = await stage.ui();
  const page = await open(ui.link);
  await page.sees(".ending", /It reached its budget of \$0\.50.*crew run --resume \w+ --budget 2/s);
  await page.getByLabel("Budget").fill("0.55");
  await page.button("Resume").click();
  await page.sees(".composer .problem", "It reached its budget of $0.55");
  await page.getByLabel("Budget").fill("3");
  await page.button("Resume").click();

  await page.sees(".request", /The step look waits for you.*Is it good\?.*Built\./s);
  await page.sees(".facts", /detached, process \d+/);
  await page.getByLabel("Comment").fill("Make it 2.");
  await page.button("Send back").click();
  await page.sees(".request", "Revised.");
  expect(builder.requests[2].prompts.at(-1)).toContain("Make it 2.");
  await page.button(/^Approve/).click();
  await page.sees(".notice", "Verification: verified.");
  await page.sees(".deed", "You denied look: Make it 2.");

  await page.button(/^Undo/).click();
  await page.button("Confirm undo").click();
  await page.row("undone").first().waitFor();
  expect(stage.git("status", "--short")).not.toContain("a.txt");
  await page.button(/^Redo/).click();
  await page.button("Confirm redo").click();
  await page.sees(".composer", "Put back");
  expect(stage.read("a.txt")).toBe("2\n");

  await page.getByLabel("Message").fill("Anything else?");
  await page.button("Continue").click();
  await page.sees(".title", /running|needs approval/);
  await ui.stop();
  await until(() =>
    stage.ledger.runs.active().some(({ progress }) => progress.request?.text.includes("Anything else?")),
  );
}, 180_000);

test("markup and control characters stay text, in the page and in the report", async () => {
  const stage = await createStage();
  const markup = `</script><!--<img src=x onerror="document.title='ran'"><b id="made">`;
  const id = stage.add(markup, {
    messages: [
      ...exchange("run_commands", { commands: [markup] }, `\u001b[31mred\u001b[0m ${markup}`),
      { role: "assistant", content: markup },
    ],
  });
  stage.ask(id, "abcd", `run_commands: echo ${markup}${"\n".repeat(100)}\u202e\u001b[2K the end`);
  new HandoffStore(stage.paths.handoffs, "talk").save("<i>.md", `${markup}\nDB_PASSWORD=opensesame`);
  new GuardLog(stage.paths.guard).add({ kind: "deny", by: "subagent", session: id, workspace: "", text: markup });
  const { link } = await stage.ui();

  for (const address of [link, await stage.report()]) {
    const page = await open(address);
    expect(await page.locator(".notice pre").textContent()).toBe(
      `run_commands: echo ${markup}${"\n".repeat(100)}\\u202e\\u001b[2K the end`,
    );
    await page.sees(".reply", markup);
    await page.locator("summary").click();
    expect(await page.locator(".result").textContent()).toBe(`red ${markup}`);
    await page.tab("Guard");
    await page.sees(".panel li", markup);
    await page.tab("Handoffs");
    await page.getByText("<i>.md").click();
    await page.sees("details .code", markup);
    if (address !== link) await page.sees(".connection", "1 value hidden");
    expect(await page.locator("img, #made").count()).toBe(0);
    expect(page.addresses.filter((url) => !url.startsWith(String(address).split("#")[0]))).toEqual([]);
  }
});

test("on a phone, a long edit is approved once its end is seen, and nothing typed or chosen is lost", async () => {
  const stage = await createStage();
  const [, id] = [stage.add("idler"), stage.add("a writer with a rather long name", { conversation: "other" })];
  stage.add("newest", { conversation: "last" });
  stage.add("second", { conversation: "last" });
  const page = await open((await stage.ui()).link, { colorScheme: "dark", viewport: { width: 360, height: 640 } });
  await page.choose("second");
  await page.getByLabel("Message").fill("Half a");
  await page.choose("newest");
  await page.choose("second");
  await page.button("light and dark").click();
  await page.reload();
  await page.sees(".title", "second");
  expect(await page.getByLabel("Message").inputValue()).toBe("Half a");
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(255, 255, 255)");

  stage.ask(id, "abcd", `editor: ${JSON.stringify({ path: "a.txt", new_text: "line\n".repeat(200) })}`);
  await page.sees(".banner", "needs your approval");
  expect(await page.locator(".banner b").evaluate((it) => it.scrollWidth <= it.clientWidth)).toBe(true);
  for (const key of ["a", "Tab"]) await page.keyboard.press(key);
  await page.sees("button:focus", "Approve");
  const { y, height } = await page.button(/^Approve/).boundingBox();
  expect([height >= 44, y >= 0, y + height <= 640]).toEqual([true, true, true]);
  await page.locator(".buttons [aria-disabled=false]", { hasText: "Deny" }).waitFor();
  expect(await page.button(/^Approve/).isDisabled()).toBe(true);
  for (const key of ["Shift+Tab", "End"]) await page.keyboard.press(key);
  await page.button(/^Approve/).click();
  await until(() => stage.ledger.orders.pending(id).some(({ kind }) => kind === "approve"));
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
});

test("a thousand runs are windowed, and reached by keyboard alone", async () => {
  const stage = await createStage();
  const ids = stageWave(stage.ledger, stage.workspace, "talk", 1000);
  stage.ledger.waits.begin("talk", "talk", ids.slice(-2));
  const page = await open((await stage.ui()).link);
  const press = async (key, title) => {
    await page.keyboard.press(key);
    await page.sees(".title h2", title);
  };
  await page.sees(".title h2", "src/module-1.js");
  await press("j", "src/module-2.js");
  await press("End", "src/module-1000.js");
  await page.row("src/module-1000.js").waitFor();
  expect(await page.locator("#runs [role=option]").count()).toBeLessThan(50);
  await press("Home", "Parent");
  await page.sees(".facts", /Waited on\s*src\/module-999\.js\s*src\/module-1000\.js/);
  await page.row("Parent").locator("[data-kind=blocked]").waitFor();

  await page.keyboard.type("/no such run");
  await page.sees("#runs", "No run matches");
  await page.getByLabel("Filter runs").fill("module-99 running");
  await page.sees(".lines + [role=option]", "module-990");
  await press("Enter", "src/module-990.js");
  await page.keyboard.press("4");
  await page.sees(".panel", "The guard stopped nothing");
  await page.keyboard.type("mj1 is text here\n");
  await page.sees(".composer", "Waiting: j1 is text here");
  expect(stage.ledger.orders.pending(ids[989])[0].body).toContain("j1 is text here");
  await page.keyboard.press("Escape");
  await press("ArrowDown", "src/module-991.js");

  const replies = Array.from({ length: 300 }, (_, index) => ({ role: "assistant", content: `Reply ${index}.` }));
  stage.ledger.runs.appendMessages(ids[991], replies);
  await press("1", "src/module-991.js");
  await press("Escape", "src/module-991.js");
  await press("j", "src/module-992.js");
  await page.button("Show earlier (101)").click();
  stage.ledger.runs.appendMessages(ids[991], [{ role: "assistant", content: "The latest." }]);
  await page.sees(".reply", "The latest.");
  expect(await page.locator(".story .prose").count()).toBe(302);
});

test("it follows the latest conversation until a run is chosen, and says when it cannot go on", async () => {
  const stage = await createStage();
  const first = stage.add("first");
  const ui = await stage.ui();
  const { origin, port, hash } = new URL(ui.link);
  await (await open(origin)).sees("[role=alert]", "Open the link that crew ui printed");

  const page = await open(ui.link, { colorScheme: "dark", viewport: { width: 420, height: 800 } });
  await page.row("first").waitFor();
  expect(page.url()).toBe(`${origin}/`);
  await page.reload();
  await page.row("first").waitFor();
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(20, 22, 26)");
  await page.button("light and dark").click();
  expect(await background()).toBe("rgb(255, 255, 255)");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(420);

  stage.ledger.finish(first, "completed", PROGRESS);
  stage.add("second", { conversation: "next" });
  await page.choose("second");
  stage.add("third", { conversation: "last" });
  await page.button("Follow the latest").click();
  await page.row("third").waitFor();
  stage.settings({ conversation: { maxCost: "lots" } });
  await page.sees(".spending", /The limits are unknown.*crew\.yaml/);
  expect(readFileSync(await stage.report(), "utf8")).not.toContain(hash.slice(1));

  expect((await ui.stop()).code).toBe(0);
  await page.sees("[role=alert]", "crew ui is not answering");
  expect(await page.getByRole("button", { name: "Stop" }).isDisabled()).toBe(true);
  const again = await stage.ui("--port", port);
  await page.sees("[role=alert]", "Each start has a new one");
  await page.goto(again.link);
  await page.sees(".connection", "Live");
});
