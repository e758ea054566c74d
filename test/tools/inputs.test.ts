import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { shortId } from "../../src/crew/run-id.ts";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { busywork, STALL } from "../support/world.ts";

let world, host, parent;
beforeAll(async () => {
  world = await createFakeWorld();
  host = await startHost(world);
  parent = await host.session();
});
afterAll(() => world.close());

const start = (label, ...steps) => parent.start({ task: world.role(...steps).task, label, notifyParent: false });

test("every tool takes a label or a short id, and a shared label lists its runs", async () => {
  const id = await start("hasQuery", "One.", "Two.");
  const waited = await parent.call("wait_subagents", { sessionIds: ["HASQUERY", "", shortId(id)] });
  expect(waited.results).toMatchObject([{ sessionId: id, text: "One." }]);
  const message = { sessionId: "hasQuery", prompt: "More.", notifyParent: false, maxTokens: 0 };
  expect(await parent.call("message_subagent", message)).toMatchObject({ sessionId: id });
  await parent.wait(id);
  expect(await parent.call("get_subagent", { sessionId: shortId(id) })).toMatchObject({ sessionId: id, text: "Two." });
  expect((await parent.call("merge_subagent", { sessionId: "hasQuery" })).error).toContain(id);

  const twin = await start("hasQuery", STALL);
  expect(await parent.call("stop_subagent", { sessionId: "hasQuery" })).toMatchObject({
    sessionId: twin,
    status: "stopped",
  });
  const errorFor = async (sessionId, session = parent) => (await session.call("get_subagent", { sessionId })).error;
  expect(await errorFor("hasQuery")).toMatch(new RegExp(`several.*${id}.*${twin}`, "s"));
  expect(await errorFor("hasQeury")).toContain('Did you mean "hasQuery"?');
  for (const far of ["parseUrl", "crew_0000000000", "crew_", id.slice(5, 6)])
    expect(await errorFor(far)).toMatch(/^No subagent here .* get_subagent lists yours\.$/);

  const other = await host.session();
  expect(await errorFor("hasQuery", other)).toContain(`Another conversation has that label: ${id}, ${twin}`);
  expect(await other.call("get_subagent", { sessionId: shortId(id) })).toMatchObject({ sessionId: id });
});

test("a child reaches only its own children, by any name", async () => {
  const sibling = await start("sibling", "Mine.");
  world.write(".cline/agents/lead.md", "---\nsubagents: true\n---\nLead.");
  const lead = world.role(
    call("start_subagent", { task: world.role("Done.").task, label: "worker" }),
    call("wait_subagents", { sessionIds: ["worker"] }),
    {
      calls: ["sibling", sibling, shortId(sibling)].map((sessionId) => ({
        tool: "get_subagent",
        input: { sessionId },
      })),
    },
    "ok",
  );
  await parent.run({ task: lead.task, preset: "lead" });
  expect(lead.requests[2].results.at(-1).text).toContain("Done.");
  expect(lead.requests[3].results.slice(-3).map(({ text }) => /No subagent here.*lists yours/.test(text))).toEqual([
    true,
    true,
    true,
  ]);
});

test("options that a model fills with nothing are absent", async () => {
  const fillers = { outputSchema: {}, maxTokens: 0, maxCost: 0, timeoutSeconds: 0, fallbackModels: [], preset: " " };
  expect(await parent.run({ task: world.role("Prose.").task, ...fillers })).toMatchObject({
    status: "completed",
    text: "Prose.",
  });
});

test("a Claude agent starts with its skills, and hears of those that it does not get", async () => {
  world.write(".claude/skills/tea/SKILL.md", "---\nname: Tea making\n---\nBrew for three minutes.");
  world.write(".claude/skills/huge/SKILL.md", "word ".repeat(20_000));
  world.write(".env", "KEY=hunter2");
  mkdirSync(join(world.workspace, ".claude/skills/leak"));
  symlinkSync(join(world.workspace, ".env"), join(world.workspace, ".claude/skills/leak/SKILL.md"));
  const file = "---\nskills: huge, kitchen:tea, absent, leak\n---\n# Cook\n\nYou make drinks.";
  world.write(".claude/agents/cook.md", file);
  world.write(".cline/agents/own-cook.md", file);
  const [cook, own] = [world.role("ok"), world.role("ok")];
  const { sessionId, notes } = await parent.call("start_subagent", { task: cook.task, preset: "cook" });
  await parent.wait(sessionId);
  await parent.run({ task: own.task, preset: "own-cook" });

  expect(cook.requests[0].system).toContain("Brew for three minutes.");
  expect(cook.requests[0].system).not.toMatch(/word word|hunter2/);
  expect(notes.join("\n")).toMatch(/"huge" is past the limit.*"absent" was not found\.\n.*"leak" may hold a secret/s);
  expect(own.requests[0].system).not.toContain("Brew");
  expect(JSON.stringify(await parent.call("list_agent_presets", { query: "drinks" }))).toContain("You make drinks.");
  expect(JSON.stringify(await parent.call("list_skills", {}))).not.toContain("hunter2");
});

test("blank settings and flags leave --max-tokens in force", async () => {
  const blanks = "concurrency:\nconversation:\n  maxTokens:\nlimits:\n  # maxCost: 1\n";
  world.write(join(world.dataDir, "settings/crew.yaml"), blanks);
  world.write(".cline/crew.yaml", blanks);
  const child = world.role(...Array(10).fill(busywork()), "Done.");
  world.write(
    ".cline/workflows/one.crew.yaml",
    `steps:\n  a:\n    task: ${JSON.stringify(child.task)}\n    maxTokens:`,
  );
  const { code, output } = await world.crew(["run", "-w", "one", "--max-tokens", "200", "--budget", "", "--model", ""]);
  expect([code, child.requests.length], output).toEqual([3, 2]);
  expect((await world.crew(["start"])).output).not.toContain("Did you mean");
});
