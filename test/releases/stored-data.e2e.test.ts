import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EXIT, EXTENSION, openStage, stamp, TASKS } from "../../scripts/release-data/scenario.ts";
import { restore } from "../../scripts/release-data/snapshot.ts";
import { call } from "../../src/testing/index.ts";
import { audit } from "../../src/vscode/receipt.ts";
import { endProcessesIn, ROOT } from "../support/world.ts";

// Each folder here was written by scripts/release-data/record.ts, and is never edited.
const releases = readdirSync(import.meta.dirname, { withFileTypes: true }).filter((entry) => entry.isDirectory());
const FOLLOW_UP = "Ask the scribe what it noted.";
/** The turn of a reply that the release already had. Asking for it again fails the run. */
const GIVEN = undefined;

describe.each(releases.map(({ name }) => name))("what %s stored", (release) => {
  const replies = {
    [TASKS.survey]: [GIVEN, GIVEN, call("read_handoff", { path: "notes/survey.md" }), "Read it again."],
    [TASKS.b]: [GIVEN, "Stamped b."],
    [TASKS.c]: [stamp("c.txt"), "Stamped c."],
    [TASKS.review]: ["All are stamped."],
  };
  let stage;
  beforeAll(async () => {
    stage = await openStage(join(ROOT, "bin/crew.mjs"), replies);
    restore(stage, join(import.meta.dirname, release));
    // `crew status` lists the last day's runs, and the recording is older.
    const ledger = new DatabaseSync(stage.ledger);
    ledger.prepare("UPDATE runs SET updated_at = ?").run(Date.now());
    ledger.close();
  });
  afterAll(async () => {
    await endProcessesIn(stage.home);
    await stage.close();
  });

  const read = (path) => readFileSync(join(stage.workspace, path), "utf8");
  async function crew(...args) {
    const { code, output } = await stage.crew(...args).done;
    expect(code, output).toBe(0);
    return output;
  }
  const runs = async () => JSON.parse(await crew("status", "--all", "--json")).runs;

  test("opens, with every run, and the killed ones are interrupted", async () => {
    expect(Object.fromEntries((await runs()).map(({ label, status }) => [label, status]))).toEqual({
      survey: "completed",
      greeting: "completed",
      stamps: "interrupted",
      plan: "completed",
      "stamp: a.txt": "completed",
      "stamp: b.txt": "interrupted",
    });
  });

  test("the killed workflow resumes under the user's settings and trust, and repeats nothing", async () => {
    expect(await crew("run", "--resume")).toContain("All are stamped.");
    const { plan, a, b, c, review } = TASKS;
    expect([plan, a, b, c, review].map((task) => stage.requestsFor(task).length)).toEqual([0, 0, 1, 2, 1]);
    expect(stage.requests).toHaveLength(4);
    expect(stage.requestsFor(b)[0].results).toMatchObject([{ value: [{ query: "cat setup.log >> b.txt" }] }]);
    expect(stage.requestsFor(review)[0].prompts[0]).toMatch(/Stamp each file once.*Stamped a.*Stamped b.*Stamped c/s);
    expect(["a.txt", "b.txt", "c.txt"].map(read)).toEqual(Array(3).fill("start\nstamped\n"));
  });

  test("the unmerged worktree merges, with its commit and its loose edit", async () => {
    expect(await crew("diff", "greeting", "--stat")).toContain("2 files changed, +2 -0");
    await crew("merge", "greeting");
    expect([read("hello.txt"), read("draft.txt")]).toEqual(["hello\n", "user\nchild\n"]);
    expect(stage.git("worktree", "list").trim().split("\n")).toHaveLength(1);
    expect(stage.git("for-each-ref", "refs/crew")).toBe("");
  });

  test("the finished child goes on with its role, its access, its history and its handoff", async () => {
    await crew("install");
    const sessionId = (await runs()).find(({ label }) => label === "survey").id;
    replies[FOLLOW_UP] = [
      call("message_subagent", { sessionId, prompt: "Read your note." }),
      call("wait_subagents"),
      EXIT,
    ];
    const { code, output } = await stage.cline(FOLLOW_UP).done;
    expect(code, output).toBe(0);
    expect(stage.requestsFor(FOLLOW_UP)[2].results[1].value.results).toMatchObject([
      { sessionId, status: "completed", text: "Read it again.", tokens: 440 },
    ]);
    const { system, tools, results } = stage.requestsFor(TASKS.survey).at(-1);
    expect(system).toMatch(/^You are the scribe\./);
    expect(tools.map(({ name }) => name)).not.toContain("editor");
    expect(results.map(({ value }) => value)).toMatchObject([{ status: "saved" }, { text: "Drei größere Dateien." }]);
  });

  test("the editor's repair is undone by its receipt", async () => {
    const target = join(stage.home, EXTENSION, "dist/extensions");
    // The staged files are Cline's and are not kept here. Those that today's SDK has unchanged stand in for them.
    cpSync(join(ROOT, "node_modules/@cline/core/dist/plugin-runtime"), target, { recursive: true });
    const { intact, changed, others } = audit(target);
    expect(intact).not.toEqual([]);
    for (const file of [...changed, ...others]) rmSync(join(target, file));
    await crew("vscode", "repair", "--undo");
    expect(existsSync(target)).toBe(false);
  });
});
