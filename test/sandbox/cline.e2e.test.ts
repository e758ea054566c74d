import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { call } from "../../src/testing/index.ts";
import { withSandbox } from "../support/sandbox.ts";
import { shell } from "../support/steps.ts";
import { createWorld } from "../support/world.ts";
import { get, serve } from "./stage.ts";

const test = withSandbox();

test("in the real Cline, a builder and a scout are confined, and the log and the doctor say so", async () => {
  const world = await createWorld();
  onTestFinished(() => world.close());
  const [listed, other] = [await serve("listed"), await serve("other")];
  world.settings({ sandbox: { mode: "on", network: [`127.0.0.1:${listed.port}`] } });
  world.write("tool.sh", `echo ran; touch "$1" "$HOME/$1"; ${get(listed.port)}; ${get(other.port)} --noproxy ''`);
  const fetch = {
    tool: "fetch_web_content",
    input: { requests: [{ url: `http://127.0.0.1:${other.port}/`, prompt: "Read it." }] },
  };
  const roles = {
    anvil: world.role({ calls: [fetch] }, shell("sh tool.sh anvil"), "ok"),
    phantom: world.role(shell("sh tool.sh phantom"), "ok"),
  };
  const calls = Object.entries(roles).map(([preset, { task }]) => ({
    tool: "start_subagent",
    input: { preset, task },
  }));
  const parent = world.role(
    { calls },
    { calls: [{ tool: "wait_subagents", input: {} }] },
    call("submit_and_exit", { summary: "All finished here.", verified: true }),
  );
  await world.cline([parent.task]);

  expect(parent.requests[1].results.map(({ value }) => value.sandbox)).toEqual([
    "on, with writes kept to the workspace, and only the hosts in sandbox.network.",
    "on, with read-only files and no network.",
  ]);
  expect(roles.anvil.requests[1].results[0].text).toContain(`sandbox: connect to 127.0.0.1:${other.port}.`);
  expect(roles.anvil.lastResult().text).toMatch(/listed.*Blocked by the crew sandbox: connect to/s);
  expect(roles.phantom.lastResult().text).toMatch(/ran.*Your shell is read-only/s);
  const paths = [world.workspace, world.home].flatMap((folder) => [join(folder, "anvil"), join(folder, "phantom")]);
  expect(paths.filter(existsSync)).toEqual([paths[0]]);
  expect([listed.requests, other.requests]).toEqual([["/"], []]);

  expect((await world.crew(["guard", "log"])).output).toContain(`add 127.0.0.1:${other.port} to sandbox.network`);
  const { findings } = JSON.parse((await world.crew(["doctor", "--json"])).stdout);
  expect(findings.find(({ subject }) => subject === "Sandbox")).toMatchObject({
    level: "ok",
    summary: expect.stringMatching(/^on, for every/),
  });
});
