import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROGRESS } from "../../bench/staged-runs.ts";
import { HandoffStore } from "../../src/handoff/store.ts";
import { createStage, exchange } from "./stage.ts";

const sceneIn = (url) => JSON.parse(readFileSync(url, "utf8").match(/id="board">(.*?)<\/script>/)[1]).scene;
const labelsIn = (url) => sceneIn(url).runs.map(({ label }) => label);

test("a report hides the user's own keys and what looks like a secret, wherever they stand", async () => {
  const stage = await createStage();
  const [key, header, variable] = ['plain"words-opensesame', "gateway-opensesame", "variable-opensesame"];
  stage.setProviders({ mine: { apiKey: key, model: "a-long-model", headers: { "X-Gate": `Bearer ${header}` } } });
  stage.env.DEPLOY_TOKEN = variable;
  const late = `${"filler ".repeat(5000)}DB_PASSWORD=opensesame then ${key.slice(0, 5)}\u001b[0m${key.slice(5)} the end`;
  const id = stage.add(`uses ${header}`, {
    messages: exchange("some_tool", { list: [key], variable, password: "say opensesame" }, late),
  });
  stage.ledger.runs.update(id, { ...PROGRESS, activity: `echo ${header.slice(0, -1)}…`, notes: ["a-long-model"] });
  new HandoffStore(stage.paths.handoffs, "talk").save(`${variable}.md`, `noted ${key}`);

  const html = readFileSync(await stage.report(), "utf8");
  expect(html).not.toContain("opensesam");
  for (const kept of ["uses [redacted]", "then [redacted] the end", "noted [redacted]", "a-long-model"])
    expect(html).toContain(kept);
  const hidden = html.split("[redacted]").length - 1;
  expect(html).toContain(`id="hidden">${hidden}<`);
  expect((await stage.crew(["report", "--out", "again.html"])).output).toContain(`with ${hidden} values hidden`);
  expect(html).toMatch(/Content-Security-Policy" content="default-src 'none'.*connect-src 'none'/);

  stage.write(stage.paths.providers, `{"apiKey": opensesame`);
  const { code, output } = await stage.crew(["report"]);
  expect([code, existsSync(join(stage.workspace, "crew-report.html"))]).toEqual([1, false]);
  expect(output).toMatch(/providers\.json cannot be redacted.*not valid JSON\.\n$/);
});

test("a report holds the latest conversation here, or the run that is named and those below it", async () => {
  const stage = await createStage();
  expect((await stage.crew(["report"])).output).toContain("Nothing has run here yet");
  const lead = stage.add("lead");
  stage.add("helper", { parentId: lead });
  stage.add("sibling");
  stage.add("newer", { conversation: "next" });
  stage.add("far", { conversation: "far", workspace: stage.home });

  expect(labelsIn(await stage.report())).toEqual(["newer"]);
  const narrow = await stage.report("lead");
  expect(labelsIn(narrow)).toEqual(["lead", "helper"]);
  expect(sceneIn(narrow).meters.map(({ used }) => used)).toEqual([0.04, 12_000]);
  expect(readFileSync(narrow, "utf8")).not.toContain('"sibling"');
  expect(labelsIn(await stage.report("talk"))).toEqual(["lead", "helper", "sibling"]);
  expect((await stage.crew(["report", "leed"])).output).toMatch(/no run "leed".*lead/);
  expect((await stage.crew(["report", "--out", "index.js"])).output).toContain("ends in .html");
});
