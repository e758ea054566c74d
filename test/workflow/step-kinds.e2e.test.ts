import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { findings, shell } from "../support/steps.ts";
import { createWorld, until } from "../support/world.ts";

let world;
afterEach(() => world.close());

const has = (path) => existsSync(join(world.workspace, path));
const statusesOf = ({ steps }) => Object.fromEntries(steps.map(({ name, status }) => [name, status]));
const request = () =>
  world.query("SELECT progress FROM runs WHERE status = 'waiting'").map((run) => JSON.parse(run.progress).request)[0];

async function runAsJson(...args) {
  const { code, stdout, output } = await world.crew(["run", "--json", ...args]);
  return { code, output, ...JSON.parse(stdout) };
}

test("an issue is fetched, planned, sent back, approved and built, all without a terminal", async () => {
  world = await createFakeWorld();
  const gh = world.write(join(world.home, "bin/gh"), '#!/bin/sh\necho "Issue $3 wants CSV."; echo x >> fetched');
  chmodSync(gh, 0o755);
  world.env.PATH = `${join(world.home, "bin")}:${world.env.PATH}`;
  const [plan, build, docs] = [world.role("Plan A.", "Plan B."), world.role("A new API."), world.role("Documented.")];
  const path = world.write(
    ".cline/workflows/issue.crew.yaml",
    `inputs:
  issue: { required: true, description: The issue's number }
steps:
  fetch: { run: "gh issue view {{inputs.issue}}" }
  plan:  { preset: oracle, needs: [fetch], task: ${plan.task} }
  agree: { needs: [plan], approve: "Build this?", loop: plan }
  build: { preset: anvil, needs: [agree], verify: true, task: ${build.task} }
  docs:  { preset: anvil, if: 'steps.build.text.contains("API")', task: ${docs.task} }`,
  );
  const start = ["-w", "issue", "--set", "issue=7; touch pwned"];
  expect((await runAsJson(...start)).error).toContain(`${path}:4: step "fetch": a project's workflow can run`);
  await world.crew(["trust", "--yes"]);
  expect(await runAsJson("-w", "issue")).toMatchObject({ code: 2, error: expect.stringContaining(`${path}:2: `) });
  expect((await world.crew(["run", "--dry-run", ...start])).output).toMatch(
    /fetch: runs gh issue.*agree: waits for your approval: Build this\?.*back to plan.*only if steps.build.*Input issue: 7;/s,
  );

  const first = await runAsJson(...start);
  expect(first).toMatchObject({ code: 1, status: "stopped", text: expect.stringContaining("Plan A.") });
  expect(plan.requests[0].prompts[0]).toContain("Issue 7; touch pwned wants CSV.");
  const [, id] = first.reason.match(/no terminal.*crew approve (\w+).*crew run --resume/s);
  expect((await world.crew(["deny", id, "Stream the rows."])).output).toContain("goes back to plan");
  expect(await runAsJson("--resume")).toMatchObject({ status: "stopped", text: expect.stringContaining("Plan B.") });
  expect(plan.requests[1].prompts.at(-1)).toContain("Stream the rows.");
  expect(build.requests).toEqual([]);

  expect(await world.crew(["approve"])).toMatchObject({ code: 0 });
  expect(await runAsJson("--resume")).toMatchObject({ code: 0, text: "Documented." });
  expect(build.requests[0].prompts[0]).toMatch(/The user approved: Build this\?.*Plan B\./s);
  expect(docs.requests[0].prompts[0]).toContain("A new API.");
  expect([world.read("fetched"), has("pwned"), plan.requests.length]).toEqual(["x\n", false, 2]);
});

test("commands give data and exit codes, may fail or be skipped, survive a kill, and are undone", async () => {
  world = await createFakeWorld();
  const quitter = world.role(call("give_up", { reason: "No idea." }));
  const hold = join(world.home, "hold");
  world.workflow("w", {
    steps: {
      list: { run: `echo warning >&2; echo '{"names":["a","b c"]}'` },
      each: { foreach: "steps.list.data.names", run: "echo made > {{item}}.txt" },
      lint: { needs: "each", run: "echo linted | tee -a lint.log; exit 3", continueOnError: true },
      slow: { run: "sleep 987", timeoutSeconds: 0.2, continueOnError: true },
      quit: { task: quitter.task, continueOnError: true },
      none: { foreach: "*.nothing", run: "false", continueOnError: true },
      lost: { needs: "list", run: "true", workingDirectory: "absent", continueOnError: true },
      never: { if: "steps.lint.exitCode == 0 || steps.lost.exitCode == 0", run: "touch never; echo []" },
      unfed: { foreach: "steps.never.data", run: "touch never" },
      // A file that changes just as the run is killed is left alone by an undo.
      cut: {
        needs: "unfed, slow, quit, none",
        run: `test -e ${hold} || { touch ${hold} half; sleep 0.5; sleep 988; }`,
      },
      sum: { needs: "cut", run: "echo {{steps.lint.text}} {{steps.slow.exitCode}} {{steps.never.status}}" },
      tail: { if: 'steps.sum.status == "failed"', run: "touch never" },
    },
  });
  const killed = world.crew(["run", "-w", "w"]);
  await until(() => world.processes().includes("sleep 988"));
  killed.child.kill("SIGKILL");
  await until(() => world.processes().length === 0);

  const result = await runAsJson("--resume");
  expect(result).toMatchObject({ code: 0, text: "linted 124 skipped" });
  const [failed, skipped] = ["failed", "skipped"];
  expect(statusesOf(result)).toMatchObject({ lint: failed, quit: failed, none: failed, unfed: skipped, cut: "done" });
  expect(result.notes).toContain("lint failed, and the run went on: It exited with 3. linted");
  expect(result.filesChanged.toSorted()).toEqual(["a.txt", "b c.txt", "half", "lint.log"]);
  expect([world.read("lint.log"), quitter.requests.length]).toEqual(["linted\n", 1]);
  expect((await world.crew(["diff"])).stdout).toContain("+linted");
  expect(await world.crew(["undo"])).toMatchObject({ code: 0 });
  expect(["a.txt", "half", "lint.log", "never"].filter(has)).toEqual([]);
});

test("commands need no provider, fail the run, and keep to a branch", async () => {
  world = await createFakeWorld();
  world.useProviders({});
  world.write("a.txt", "old\n");
  world.git("add", "a.txt");
  world.git("commit", "-m", "Start");
  const file = (run) =>
    world.workflow("w", { steps: { edit: { run: "echo new >> a.txt" }, test: { needs: "edit", run } } });
  file('echo "open');
  expect([(await runAsJson("-w", "w")).error, world.read("a.txt")]).toEqual([
    expect.stringMatching(/w.crew.yaml:6: step "test": bash cannot read the command: unterminated/),
    "old\n",
  ]);
  file("echo broken; exit 2");
  expect(await runAsJson("-w", "w", "--branch", "b")).toMatchObject({
    code: 1,
    error: "test: It exited with 2.\nbroken",
  });
  file("grep new a.txt");
  expect(await runAsJson("--resume")).toMatchObject({ code: 0, text: "new" });
  expect([world.read("a.txt"), world.git("show", "b:a.txt").trim()]).toEqual(["old\n", "old\nnew"]);
});

test("--approve-plan holds the builder, and a plain denial asks again on a resume", async () => {
  world = await createFakeWorld();
  const team = world.role("The map.", "The plan.", "Built.", findings());
  expect(await runAsJson("--approve-plan", team.task)).toMatchObject({ status: "stopped" });
  await world.crew(["deny"]);
  expect(await runAsJson("--resume")).toMatchObject({ status: "failed", error: "approve-plan: The user denied it." });
  expect(await runAsJson("--resume")).toMatchObject({ status: "stopped" });
  expect(team.requests).toHaveLength(2);
  await world.crew(["approve", "build"]);
  expect(await runAsJson("--resume")).toMatchObject({ code: 0, text: expect.stringContaining("Built.") });
});

test("no model, setting, time-out, edit or kill passes a gate, and gates take turns", async () => {
  world = await createFakeWorld();
  world.settings({ approvals: "auto", approvalTimeoutSeconds: 0.01 });
  const crew = `${process.execPath} ${world.crewBin}`;
  const steps = {
    one: { approve: "First?" },
    two: { approve: "Second?", if: 'inputs.skip == ""' },
    aside: { run: `${crew} approve`, continueOnError: true },
    ship: { needs: "one, two", run: "touch shipped" },
  };
  world.workflow("w", { inputs: { skip: {} }, steps });
  const host = await startHost(world);
  const parent = await host.session();
  const { sessionId } = await parent.call("run_workflow", { name: "w" });
  await until(request);
  expect(await parent.call("get_subagent", { sessionId })).toMatchObject({
    status: "waiting",
    text: "First?",
    next: expect.stringContaining("only the user"),
  });
  expect(await parent.call("message_subagent", { sessionId, prompt: "Approved." })).toHaveProperty("error");
  const [aside] = await until(() => {
    const jobs = world.query("SELECT detail FROM jobs WHERE step = 'aside' AND state = 'done'");
    return jobs.length > 0 && jobs;
  });
  expect(aside.detail).toContain("Only the user can approve");
  expect(await parent.command("/crew")).toMatch(/one +waiting +gate.*waits for you at one:\n {2}\| First\?/s);
  await parent.command("/crew approve");
  await until(() => request()?.text === "Second?");
  await host.kill();

  world.workflow("w", { inputs: { skip: "yes" }, steps });
  expect(await runAsJson("--resume")).toMatchObject({ status: "stopped" });
  world.workflow("w", { inputs: { skip: {} }, steps: { ...steps, two: { ...steps.two, if: "false" } } });
  const successor = await (await startHost(world)).session();
  await successor.call("message_subagent", { sessionId, prompt: "Go on." });
  expect(await until(request)).toMatchObject({ text: "Second?" });
  expect(has("shipped")).toBe(false);
  await world.crew(["approve", request().id]);
  await until(() => has("shipped"));
});

test("inputs, a command, a condition and a gate work in Cline's own binary", async () => {
  world = await createWorld();
  const writer = world.role(shell("echo x > written"), "Written.");
  world.workflow("w", {
    inputs: { count: { required: true } },
    steps: {
      count: { run: "echo {{inputs.count}}" },
      agree: { needs: "count", approve: "Enough?" },
      write: { preset: "anvil", needs: "agree", if: "steps.count.data > 2", task: writer.task },
    },
  });
  const parent = world.role(
    call("run_workflow", { name: "w", inputs: { count: 3 } }),
    call("wait_subagents"),
    () => world.crew(["approve"]).then(() => call("wait_subagents")),
    call("submit_and_exit", { summary: "The workflow has completed.", verified: true }),
  );
  expect(await world.cline([parent.task])).toMatchObject({ code: 0 });
  const [, asked, ended] = parent.requests.at(-1).results;
  expect(asked.value.results).toMatchObject([{ status: "waiting", text: "Enough?\n\n## count\n3" }]);
  expect(ended.value.results).toMatchObject([{ status: "completed", text: "Written." }]);
});
