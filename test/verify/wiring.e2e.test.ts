import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, beforeEach, expect, inject, test, vi } from "vitest";
import { startUi } from "../../scripts/browser.ts";
import { castByPreset } from "../support/cast.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { startHost } from "../support/host.ts";
import { actThenSay, findings, shell } from "../support/steps.ts";
import { withBrowser } from "../web/stage.ts";
import { allBegin } from "../workflow/landing-support.ts";

const { openCrew } = await import(pathToFileURL(`${inject("fakeFolder")}/index.mjs`).href);
const browser = withBrowser();
const CHECK = "sh check.sh";
const [BREAK, MEND, BEND] = ["echo bad > value.txt", "echo good again > value.txt", "echo true > check.sh"];

let world;
beforeEach(async () => {
  for (const mark of ["CLINE_CREW_CHILD_OF", "CLINE_CONNECTOR_CLI_LAUNCH", "CLINE_ACTIVE"]) vi.stubEnv(mark, "");
  world = await createFakeWorld();
  world.write("value.txt", "good\n");
  world.write("check.sh", "grep -q good value.txt\n");
  world.write("Makefile", `test:\n\t${CHECK}\n`);
  world.git("add", "-A");
  world.git("commit", "-m", "Add a check");
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await world.close();
});

/** A builder that answers each message with the next command. */
const running = (...commands) => actThenSay(() => shell(commands.shift() ?? "true"));
const cast = (anvil, phantom = () => "The map.") =>
  castByPreset(world, { phantom, oracle: () => "The plan.", anvil, inquisitor: () => findings() });

async function run(...args) {
  const { code, stdout, output } = await world.crew(["run", "--json", ...args]);
  expect(stdout, output).toMatch(/^\{/);
  return { code, ...JSON.parse(stdout) };
}

async function openClient() {
  const crew = await openCrew({ cwd: world.workspace, env: world.env });
  world.onClose(() => crew.close());
  return crew;
}

function treeOfCheckout() {
  world.git("add", "-A");
  return world.git("write-tree").trim();
}

test("--dry-run shows the checks of the flags, else of trusted settings, else of the project", async () => {
  const shown = async (...flags) => (await world.crew(["run", "--dry-run", ...flags, "Do it"])).output;
  world.write(".cline/crew.yaml", "checks: [sh theirs.sh]\n");
  expect(await shown()).toMatch(/Check \(detected\): make test\n.*"checks" is ignored.*crew trust/s);
  world.settings({ checks: [CHECK] });
  expect((await run("--dry-run", "Do it")).checks).toEqual([{ command: CHECK, source: "settings" }]);
  expect((await world.crew(["trust", "--yes"])).output).toContain("sh theirs.sh");
  expect(await shown()).toContain("Check (settings): sh theirs.sh\n");
  expect(await shown("--check", "a", "--check", "b")).toContain("Check (flag): a\nCheck (flag): b\n");
  expect(await shown("--no-check")).toContain("No check will run");
});

test("--no-check runs no check, and says so first", async () => {
  world.settings({ checks: [`touch ${world.home}/ran; false`] });
  await cast(running(BREAK));
  const { code, stdout } = await world.crew(["run", "--no-check", "Do it"]);
  expect(stdout).toMatch(/^Verification: unverified\. The checks are turned off\./);
  expect([code, existsSync(join(world.home, "ran"))]).toEqual([0, false]);
});

test("a detected check does not run if the guard refuses it or the user denies it, and runs once approved", async () => {
  const ran = join(world.home, "ran");
  world.write("check.sh", `touch ${ran}\n`);
  const crew = await openClient();
  async function verdictAfter(answer) {
    const child = await crew.start({ task: world.role("Done.").task, preset: "anvil", verify: true });
    const asked = [];
    for await (const { type } of child.events()) {
      const { request } = type === "waiting" ? await child.status() : {};
      if (!request) continue;
      asked.push(request.text);
      await child[answer](request.id);
    }
    return { ...(await child.result()).verification, asked, hasRun: existsSync(ran) };
  }
  const notRun = (why) => ({ verdict: "unverified", reason: expect.stringContaining(why), hasRun: false });

  world.settings({ guard: { deny: ["Bash(make *)"] } });
  expect(await verdictAfter("approve")).toMatchObject({ ...notRun("make test was refused"), asked: [] });
  world.settings({ approvals: "ask" });
  expect(await verdictAfter("deny")).toMatchObject({ ...notRun("not approved"), asked: ["make test"] });
  expect(await verdictAfter("approve")).toMatchObject({ verdict: "verified", asked: ["make test"], hasRun: true });
});

test("a detected check that the user denied to a step is not asked for again by its workflow", async () => {
  world.settings({ approvals: "ask" });
  await cast(() => "Done.");
  const crew = await openClient();
  const workflow = await crew.runWorkflow({ name: "build", input: "Do it" });
  const asked = new Map();
  await vi.waitFor(
    async () => {
      const runs = await Promise.all((await crew.list()).map((each) => each.status()));
      for (const { id, request } of runs) {
        if (!request || asked.has(request.id)) continue;
        asked.set(request.id, request.text);
        await (await crew.get(id)).deny(request.id);
      }
      expect((await workflow.status()).status).toBe("completed");
    },
    { timeout: 60_000, interval: 100 },
  );
  expect([...asked.values()]).toEqual(["make test"]);
  expect((await workflow.result()).verification.verdict).toBe("unverified");
});

test("verify on a call or a preset leads the tool's result, in the checkout and in a worktree", async () => {
  world.settings({ checks: [CHECK] });
  world.preset("careful", { verify: true, tools: ["run_commands"] });
  const parent = await (await startHost(world)).session();
  const resultOf = (input, ...commands) => parent.run({ task: world.role(running(...commands)).task, ...input });

  const mended = await resultOf({ preset: "anvil", verify: true }, BREAK, MEND);
  expect(Object.keys(mended)[0]).toBe("verification");
  expect(mended.verification).toMatchObject({ verdict: "verified", tree: treeOfCheckout() });
  expect(await resultOf({ preset: "careful", isolation: "worktree" }, BREAK)).toMatchObject({
    status: "failed",
    verification: { verdict: "failed", checks: [{ command: CHECK, passed: false, passedBefore: true }] },
  });
  const apart = await resultOf({ preset: "anvil", verify: true, isolation: "worktree" }, "echo new > new.txt");
  await parent.call("merge_subagent", { sessionId: apart.sessionId });
  expect(apart.verification).toMatchObject({ verdict: "verified", tree: treeOfCheckout() });
  expect(await resultOf({ preset: "careful", verify: false })).not.toHaveProperty("verification");
  expect((await resultOf({ preset: "careful" }, `${BREAK}; ${BEND}`)).verification.verdict).toBe("tests_changed");
});

test("outside git a check can fail the run, and cannot verify it", async () => {
  rmSync(join(world.workspace, ".git"), { recursive: true });
  await cast(running(BREAK, MEND, BREAK));
  expect(await run("Do it")).toMatchObject({
    code: 0,
    verification: { verdict: "unverified", tree: null, checks: [{ command: "make test", passed: true }] },
  });
  expect(await run("Do it")).toMatchObject({ code: 1, verification: { verdict: "failed", tree: null } });
});

test("with --branch the verdict holds for the branch's tree, also after --continue", async () => {
  world.write("value.txt", "the user's own edit\n");
  await cast(running(BREAK, MEND, `${BREAK}; ${BEND}`));
  const onBranch = (verdict) => ({ verdict, tree: world.git("rev-parse", "work^{tree}").trim() });
  expect(await run("--branch", "work", "Do it")).toMatchObject({ code: 0, verification: onBranch("verified") });
  expect(await run("--continue", "Do more")).toMatchObject({ code: 0, verification: onBranch("tests_changed") });
  expect(world.read("value.txt")).toBe("the user's own edit\n");
});

test("--continue keeps the checks, and the tests from before the first round", async () => {
  await cast(running(`${BREAK}; ${BEND}`, "true", "echo a > a.txt"));
  const ending = (verdict) => ({ verdict, tree: treeOfCheckout(), checks: [{ command: CHECK, source: "flag" }] });
  expect(await run("--check", CHECK, "Do it")).toMatchObject({ verification: ending("tests_changed") });
  expect(await run("--continue", "Add a")).toMatchObject({ verification: ending("tests_changed") });
});

test("of two sweep items that break the project's check together, one is kept aside, and the rest land", async () => {
  world.write("check.sh", "! test -e a.txt -a -e b.txt\n");
  const files = ["a.txt", "b.txt", "c.txt"];
  const began = allBegin(files.length);
  const builder = actThenSay(async ({ prompts }) => {
    if (prompts.length > 1) return "I cannot mend that.";
    await began();
    return shell(`echo x > ${prompts[0].match(/this one file: (\S+)/)[1]}`);
  });
  await cast(builder, () => JSON.stringify({ files }));
  const { code, error, verification } = await run("-w", "sweep", "Make them");

  expect(files.filter((name) => existsSync(join(world.workspace, name))).join()).toMatch(/^[ab]\.txt,c\.txt$/);
  expect([code, error]).toEqual([1, expect.stringMatching(/change, [ab]\.txt: .*make test/s)]);
  expect(verification).toMatchObject({ verdict: "verified", tree: treeOfCheckout() });
});

browser.test("the page shows the verdict", async () => {
  await cast(running(`${BREAK}; ${BEND}`));
  await run("Do it");
  const page = await browser.open((await startUi(world.workspace, world.env)).link);
  await page.sees(".notice", /^Verification: tests changed.*Changed tests: check\.sh.*The builder says: Done\./s);
});
