// node scripts/release-data/record.ts COMMIT
// Builds that commit, uses it as a person would, and keeps what it stored in test/releases/COMMIT.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { call } from "../../src/testing/index.ts";
import { inCheckout, runNode } from "../processes.ts";
import { EXIT, EXTENSION, openStage, type Stage, shell, stamp, TASKS } from "./scenario.ts";
import { save } from "./snapshot.ts";

/** All that is ours or the user's. Of a repair it is only the receipt, because the staged files are Cline's. */
const STORED =
  /^workspace\/|\/data\/plugins\/subagents\/|\/settings\/(crew\.yaml|agents\/)|\/cline-crew-receipt\.json$|claude-dev-[\d.]+\/(package\.json|dist\/extension\.js)$/;

const REPLIES = {
  [TASKS.parent]: [
    call("start_subagent", { label: "survey", preset: "scribe", task: TASKS.survey }),
    call("start_subagent", { label: "greeting", preset: "anvil", isolation: "worktree", task: TASKS.greeting }),
    call("wait_subagents"),
    EXIT,
  ],
  [TASKS.survey]: [call("save_handoff", { path: "notes/survey.md", content: "Drei größere Dateien." }), "Surveyed."],
  [TASKS.greeting]: [
    shell("echo hello > hello.txt && git add hello.txt && git commit -qm Greet hello.txt && echo child >> draft.txt"),
    "Greeted.",
  ],
  [TASKS.plan]: ["Stamp each file once."],
  [TASKS.a]: [stamp("a.txt"), "Stamped a."],
  [TASKS.b]: [stamp("b.txt"), { fault: "stall" as const }],
};

const WORKFLOW = {
  steps: {
    plan: { task: TASKS.plan },
    stamp: {
      preset: "anvil",
      needs: ["plan"],
      foreach: ["a.txt", "b.txt", "c.txt"],
      concurrency: 1,
      isolation: "worktree",
      task: "Stamp {{item}}.",
      check: "grep stamped {{item}}",
    },
    review: { needs: ["plan", "stamp"], task: TASKS.review },
  },
};

function writeProject({ write, git, home, dataDir }: Stage): void {
  write(join(dataDir, "settings/crew.yaml"), stringify({ worktrees: { prepare: "echo stamped > setup.log" } }));
  write(join(dataDir, "settings/agents/scribe.md"), "---\ntools: [read_files]\n---\nYou are the scribe.\n");
  write(join(home, EXTENSION, "package.json"), '{"name":"claude-dev","version":"4.1.13","main":"./dist/extension.js"}');
  write(join(home, EXTENSION, "dist/extension.js"), 'join(folder, "extensions", "plugin-sandbox-bootstrap.js");');
  write(".cline/workflows/stamps.crew.yaml", stringify(WORKFLOW));
  write(".gitignore", "*.log\n");
  for (const name of ["a.txt", "b.txt", "c.txt"]) write(name, "start\n");
  git("add", ".");
  git("commit", "--quiet", "--message=Files");
  write("draft.txt", "user\n");
}

async function use(stage: Stage): Promise<void> {
  for (const start of [
    () => stage.crew("install"),
    () => stage.crew("trust", "--yes"),
    () => stage.crew("vscode", "repair", "--yes"),
    () => stage.cline(TASKS.parent),
  ]) {
    const { code, output } = await start().done;
    if (code !== 0) throw new Error(output);
  }
  const { child, done } = stage.crew("run", "--workflow", "stamps");
  while (stage.requestsFor(TASKS.b).length < 2) {
    if (child.exitCode !== null) throw new Error((await done).output);
    await sleep(100);
  }
  child.kill("SIGKILL");
  await done;
}

const [commit] = process.argv.slice(2);
if (!commit) throw new Error("Name the commit to record.");
const release = mkdtempSync(join(tmpdir(), "crew-release-"));
const stage = await openStage(join(release, "bin/crew.mjs"), REPLIES);
try {
  const archive = execFileSync("git", ["archive", commit], { cwd: inCheckout(""), maxBuffer: Infinity });
  execFileSync("tar", ["-x", "-C", release], { input: archive });
  // A release is recorded when it is made, so the checkout's packages are its own.
  symlinkSync(inCheckout("node_modules"), join(release, "node_modules"));
  await runNode(["scripts/build.mjs"], release, process.env);
  writeProject(stage);
  await use(stage);
  save(stage, STORED, inCheckout(`test/releases/${commit}`));
} finally {
  await stage.close();
  rmSync(release, { recursive: true });
}
