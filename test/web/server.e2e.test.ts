import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { stageRun } from "../../bench/staged-runs.ts";
import { startUi } from "../../scripts/browser.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { CHILD_MARK } from "../../src/system/environment.ts";
import { scaleOf } from "../../src/web/page/scale.ts";
import { until } from "../support/world.ts";
import { createStage } from "./stage.ts";

/** Not `fetch`, which does not let a caller choose Host or leave out a header. */
function clientOf({ link }) {
  const { origin, hash } = new URL(link);
  return async (path, { body, ...given } = {}) => {
    const all = { authorization: `Bearer ${hash.slice(1)}`, origin, ...given };
    const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value));
    const sent = request(origin + path, { method: body ? "POST" : "GET", headers, agent: false });
    const [response] = await once(sent.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
    const answer = await text(response);
    const value = response.headers["content-type"] === "application/json" ? JSON.parse(answer) : answer;
    return { status: response.statusCode, headers: response.headers, value };
  };
}

test("only this page, with this start's token, can read or approve, and only the call that it saw", async () => {
  const stage = await createStage();
  const [id, other] = [stage.add("asker"), stage.add("other")];
  stage.ask(id, "abcd", "run_commands: ls");
  const ui = await stage.ui();
  const { port, hash } = new URL(ui.link);
  const send = clientOf(ui);
  const approve = (request, headers, runId = id) =>
    send(`/api/runs/${runId}`, { body: { action: "approve", request }, ...headers });

  const refusals = [
    [{ authorization: "" }, 401],
    [{ authorization: `Bearer ${"x".repeat(hash.length - 1)}` }, 401],
    [{ host: `elsewhere.invalid:${port}`, origin: `http://elsewhere.invalid:${port}` }, 403],
    [{ origin: "http://127.0.0.1:1" }, 403],
    [{ origin: "null" }, 403],
  ];
  for (const [headers, status] of refusals) {
    expect((await approve("abcd", headers)).status).toBe(status);
    for (const path of ["board", `runs/${id}`, `runs/${id}/changes`, "handoffs/talk"])
      expect((await send(`/api/${path}`, headers)).status).toBe(status);
  }
  expect((await approve("abcd", { origin: "" })).status).toBe(403);
  for (const unseen of ["wxyz", id, "asker", ""])
    expect((await approve(unseen)).value).toEqual({ error: "That call is no longer waiting." });
  expect((await approve("abcd", {}, other)).status).toBe(409);
  expect((await send(`/api/runs/${id}`, { body: "{" })).status).toBe(400);
  expect((await send(`/api/runs/${id}`, { body: { action: "message", text: " " } })).value.error).toMatch(/empty/);
  expect((await send(`/api/runs/${id}`, { body: "{}", "content-length": "9999999" })).status).toBe(413);
  expect(stage.ledger.orders.pending(id)).toEqual([]);

  expect((await approve("abcd")).status).toBe(200);
  expect((await approve("abcd")).status).toBe(409);
  expect(stage.ledger.orders.pending(id)).toMatchObject([{ kind: "approve", body: "abcd" }]);

  const page = await send("/", { authorization: "", origin: "" });
  expect(page.headers["content-security-policy"]).toMatch(
    /^default-src 'none'; script-src 'sha256-[^ ]+'; .*frame-anc/,
  );
  expect(page.value).not.toMatch(new RegExp(`${hash.slice(1)}|${id}`));
  const listening = ["tcp", "tcp6"]
    .flatMap((table) => readFileSync(`/proc/net/${table}`, "utf8").split("\n"))
    .flatMap(
      (line) =>
        line
          .match(/^\s*\d+: (\w+):(\w+) \S+ 0A /)
          ?.slice(1)
          .join(":") ?? [],
    )
    .filter((address) => Number.parseInt(address.split(":")[1], 16) === Number(port));
  expect(listening).toEqual([expect.stringMatching(/^0100007F:/)]);
  expect(spawnSync("grep", ["-rlF", "-e", hash.slice(1), stage.home, stage.workspace]).status).toBe(1);
  expect(stage.processes().join()).not.toContain(hash.slice(1));
  await expect(stage.ui("--port", port)).rejects.toThrow(`Port ${port} is in use`);
});

test("after a refused key, a page for another folder resumes a step's workflow, and continues the step", async () => {
  const stage = await createStage();
  const { task } = stage.role({ status: 401, text: "No." }, "First.", "Second.");
  stage.workflow("w", { steps: { a: { task } } });
  await stage.crew(["run", "-w", "w"]);
  const send = clientOf(await startUi(stage.home, stage.env, "--all"));
  const [workflow, step] = (await send("/api/board")).value.scene.runs;
  expect(step.next).toMatchObject({ advice: expect.stringContaining("cline auth"), runId: workflow.id });
  const take = async (body) => (await send(`/api/runs/${step.id}`, { body })).value;
  const endsWith = (id, text) =>
    until(() => stage.ledger.runs.active().length === 0 && stage.ledger.runs.get(id).progress.text === text);

  expect(await take({ action: "resume" })).toBe("Resumed w.");
  await endsWith(workflow.id, "First.");
  expect((await take({ action: "resume" })).error).toContain("nothing to resume");
  expect(await take({ action: "continue", text: "More." })).toBe("Continued a.");
  await endsWith(step.id, "Second.");
  expect((await send(`/api/runs/${step.id}`)).value.sent).toEqual([{ text: "More.", state: "delivered" }]);
});

test("an agent cannot start it", async () => {
  const stage = await createStage();
  expect(await stage.crew(["ui"], { env: { [CHILD_MARK]: "1" } })).toEqual({
    code: 1,
    output: expect.stringMatching(/^crew: Only the user can/),
  });
});

test("a poll says nothing until something changes, and notices a host that died", async () => {
  const stage = await createStage();
  const host = new Ledger(stage.paths);
  const id = stageRun(host, { workspace: stage.workspace, conversation: "talk", label: "orphan" });
  host.waits.begin("talk", "talk", [id]);
  stage.add("far", { workspace: `${stage.workspace}-2`, conversation: "far" });
  const [send, sendToAll] = (await Promise.all([stage.ui(), stage.ui("--all")])).map(clientOf);
  const { revision, conversations, scene } = (await send("/api/board")).value;
  expect(conversations).toMatchObject([{ id: "talk" }]);
  expect((await sendToAll("/api/board")).value.conversations).toMatchObject([{ id: "far" }, { id: "talk" }]);
  expect(scene.waits[0].to).toBeUndefined();
  expect((await send(`/api/board?revision=${revision}`)).status).toBe(204);

  const diedAt = Date.now();
  host.close();
  const { runs, waits } = (await send(`/api/board?revision=${revision}`)).value.scene;
  expect(runs[0].status).toBe("interrupted");
  expect(runs[0].spans.at(-1).to).toBeLessThan(diedAt);
  expect(waits[0].to).toBeLessThan(diedAt);
});

test("a night between two runs takes little of the timeline", () => {
  const night = 12 * 3600_000;
  const runs = [0, night].map((from) => ({ spans: [{ from, to: from + 30_000 }] }));
  const { at, ticks } = scaleOf(runs, 2 * night, 8);
  expect(at(30_000)).toBeCloseTo(0.5, 1);
  expect(at(night)).toBeCloseTo(0.5, 1);
  expect(ticks.filter(({ isBreak }) => isBreak)).toMatchObject([{ place: at(night) }]);
});
