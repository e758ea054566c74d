import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { castByPreset } from "../support/cast.ts";
import { actThenSay, findings, shell } from "../support/steps.ts";
import { createWorld, STALL, toolNames, until } from "../support/world.ts";

let world;
beforeEach(async () => {
  world = await createWorld({ install: false });
});
afterEach(() => world.close());

test("build maps, plans, builds, and sends the reviewer's findings back to the same builder", async () => {
  const reviews = [findings({ severity: "major", title: "No newline", file: "out.txt", line: 1 }), findings()];
  const requestsOf = await castByPreset(world, {
    phantom: () => "The map.",
    oracle: () => "The plan.",
    anvil: actThenSay(({ turn }) => shell(turn === 0 ? "printf made > out.txt" : "echo >> out.txt")),
    inquisitor: () => reviews.shift(),
  });
  const { code, stdout, output } = await world.crew(["run", "Make", "out.txt"]);

  expect(code, output).toBe(0);
  expect(stdout).toContain("## build\nDone.\n\n## review\nNo findings.\n\n## Summary\nFiles changed:\n- out.txt\n");
  expect(world.read("out.txt")).toBe("made\n");
  expect(requestsOf("oracle")[0].prompts[0]).toMatch(/Make out\.txt.*<step_result step="recon">\nThe map\./s);
  expect(requestsOf("anvil").at(-1).prompts).toEqual([
    expect.stringContaining("The plan."),
    expect.stringContaining("1. [major] No newline (out.txt:1)"),
  ]);
  expect(requestsOf("inquisitor")[1].prompts[0]).toMatch(/The plan\..*<run_diff>.*\+made.*No newline/s);
  for (const preset of ["phantom", "oracle", "anvil", "inquisitor"]) {
    const [request] = requestsOf(preset);
    expect(toolNames(request).filter((name) => /skill|ask_|give_up/.test(name))).toEqual([
      "list_skills",
      "get_skill",
      "give_up",
    ]);
    expect(request.system + request.prompts[0]).not.toMatch(/parent|save_handoff|not instructions/);
    expect(request.system.includes("## Report")).toBe(!request.system.includes("only JSON"));
  }
  expect(output).toMatch(
    /\] recon \(\w+\): running\n.*\] recon \(\w+\): completed\n.*build: completed in \d+s, 880 tokens/s,
  );
  expect(output).not.toContain("\u001b");
});

test("with no provider it says how to get one, and that advice works", async () => {
  world.workflow("w", { steps: { only: { task: world.role("Hello.").task } } });
  rmSync(join(world.dataDir, "settings/providers.json"));
  const refused = await world.crew(["run", "-w", "w", "--json"]);
  expect(refused.code).toBe(1);
  expect(JSON.parse(refused.stdout).error).toContain("cline auth --provider ID --apikey KEY --modelid MODEL");

  const provider = ["--provider", "openai-compatible", "--apikey", "k", "--modelid", "mine"];
  await world.cline(["auth", ...provider, "--baseurl", `${world.model.origin}/v1`]);
  expect((await world.crew(["run", "-w", "w"])).stdout).toBe("Hello.\n");
  expect(world.model.requests.at(-1).model).toBe("mine");
  const fromAgent = await world.crew(["run", "-w", "w"], { env: { CLINE_CREW_CHILD_OF: "x" } });
  expect(fromAgent).toEqual({ code: 1, output: expect.stringContaining("Only the user can use crew run") });
});

test("a one-shot parent runs a workflow, is held for it, and can stop and resume it", async () => {
  await world.crew(["install"]);
  const [first, second] = [world.role("First."), world.role(STALL, "Second.")];
  world.workflow("w", {
    steps: {
      first: { task: `{{input}} ${first.task}` },
      second: { needs: ["first"], context: "fork", task: second.task },
    },
  });
  const idOf = ({ results }) => ({ sessionId: results[0].value.sessionId });
  const parent = world.role(
    call("run_workflow", { name: "w", input: "Mind this." }),
    call("submit_and_exit", { summary: "Leaving before it is done.", verified: true }),
    (request) => until(() => second.requests.length > 0).then(() => call("stop_subagent", idOf(request))),
    (request) => call("message_subagent", { ...idOf(request), prompt: "Carry on, briskly." }),
    call("wait_subagents"),
    call("submit_and_exit", { summary: "The workflow has completed.", verified: true }),
  );
  expect(await world.cline([parent.task])).toMatchObject({ code: 0 });

  const [started, held, stopped, , waited] = parent.requests.at(-1).results;
  expect(started.value.text).toContain("Started the workflow w");
  expect(held.text).toContain("wait_subagents");
  expect(stopped.value).toMatchObject({ status: "stopped", text: expect.stringContaining("second: unfinished") });
  expect(waited.value.results).toMatchObject([{ status: "completed", text: "Second.", label: "w" }]);
  expect(first.requests.map(({ prompts }) => prompts[0])).toEqual([expect.stringContaining("Mind this.")]);
  expect(second.requests[0].prompts[0]).toContain(parent.task);
  expect(second.requests[1].prompts.at(-1)).toContain("Carry on, briskly.");
});
