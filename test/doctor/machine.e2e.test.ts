import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, expect, test } from "vitest";
import { posixScript } from "../../src/file-hook/hook-scripts.ts";
import { CLINE, createWorld } from "../support/world.ts";
import { findingsOf, stateOf } from "./support.ts";

let world, bin;
const doctor = (env = {}) =>
  findingsOf(world, ["doctor"], { env: { PATH: `${bin}:${dirname(CLINE)}:${world.env.PATH}`, ...env } });
const documentsAre = (folder) =>
  world.write(join(bin, "xdg-user-dir"), `#!/bin/sh\necho ${join(world.home, folder)}`, 0o755);
beforeEach(async () => {
  world = await createWorld({ install: false });
  bin = join(world.home, "bin");
  documentsAre("Documents");
});
afterEach(() => world.close());

test("a healthy machine passes, its hook files block, and nothing changes or hears of the test", async () => {
  world.write(".clinerules/hooks/PreToolUse", `#!/bin/sh\ntouch ${world.home}/heard`, 0o755);
  world.settings({ hooks: { PreToolUse: [`touch ${world.home}/heard`] } });
  await Promise.all(
    [["hooks", "install", "--adopt"], ["hooks", "install", "--global"], ["clean"]].map((args) => world.crew(args)),
  );
  const before = stateOf(join(world.home, ".."));

  const { code, problems, about } = await doctor();
  expect(problems).toEqual([]);
  expect(code).toBe(0);
  expect(about("Cline CLI")).toBe(`ok: ${CLINE}`);
  expect(about("Providers")).toBe("ok: openai-compatible/scripted serves anvil, inquisitor, oracle, phantom");
  expect(about("Ledger")).toMatch(/^ok: .* is whole, with 0 run/);
  expect(about("Guard")).toMatch(/^ok: blocks .*system-commands/);
  for (const folder of ["hooks", "Hooks"]) expect(about(`${folder}/PreToolUse`)).toMatch(/^ok: blocks .* and allows/);
  expect(stateOf(join(world.home, ".."))).toEqual(before);
});

test("a machine without Cline gets advice, and one whose Node lacks SQLite gets an error", async () => {
  rmSync(join(world.home, ".cline"), { recursive: true });
  const { code, about } = await doctor({ PATH: bin });
  expect(code).toBe(0);
  expect(about("Cline CLI")).toMatch(/^info: not on the PATH/);
  expect(about("Providers")).toMatch(/^warning: none is set up.*cline auth/);
  expect(existsSync(join(world.home, ".cline"))).toBe(false);

  const old = await doctor({ NODE_OPTIONS: "--no-experimental-sqlite" });
  expect(old.about("Node")).toMatch(/^error: .*no SQLite.*22\.13/);
});

test("broken settings, definitions, providers and ledger are each a finding", async () => {
  world.write(join(world.dataDir, "settings/crew.yaml"), "limits:\n  maxCots: 3\n");
  world.write(
    ".cline/crew.yaml",
    "guard:\n  off: [delete-home]\n  deny:\n    - rule: Bash(make deploy)\n      matches: [make test]\n",
  );
  world.write(".cline/agents/broken.md", "---\nmaxIterations: many\n---\nText.");
  world.write(".cline/workflows/loop.crew.yaml", "steps: {}");
  world.write(join(world.dataDir, "settings/providers.json"), '{"apiKey": sk-secret');
  world.write(world.ledgerFile, "not a database, and long enough to be read as one".repeat(9));

  const report = await doctor({ CLINE_SUBAGENTS_BACKEND_MODE: "cloud" });
  expect(report.about("Settings").split("\n")).toEqual([
    expect.stringMatching(/^error: .*crew.yaml:2.*maxCots/),
    expect.stringMatching(/^error: .*CLINE_SUBAGENTS_BACKEND_MODE is "cloud"/),
    expect.stringMatching(/^error: a guard rule fails its own example.*make test/),
    expect.stringMatching(/^info: .*"guard.off" is ignored until `crew trust`/),
  ]);
  expect(report.about("Definitions")).toMatch(/error: .*broken.md.*\nerror: .*loop.crew.yaml/);
  expect(report.about("Providers")).toMatch(/^error: .*cannot be read as JSON/);
  expect(report.about("Ledger")).toMatch(/^error: .* is damaged.*not a database/);
  expect(report.about("Guard")).toMatch(/^ok: blocks/);
  expect(JSON.stringify(report)).not.toContain("sk-secret");
});

test("a ledger that is torn inside, or from a newer version, is an error", async () => {
  await world.crew(["clean"]);
  const whole = readFileSync(world.ledgerFile);
  writeFileSync(world.ledgerFile, Buffer.from(whole).fill(0xff, 4096, 8192));
  expect((await doctor()).about("Ledger")).toMatch(/^error: .* is damaged/);

  writeFileSync(world.ledgerFile, whole);
  const database = new DatabaseSync(world.ledgerFile);
  database.exec("PRAGMA user_version = 99");
  expect((await doctor()).about("Ledger")).toMatch(/^error: .*newer cline-crew.*format 99/);
  database.close();
});

test("each editor's extension is looked at", async () => {
  world.write("extensions/saoudrizwan.claude-dev-4.0.5/dist/extension.js", "// No loader.");
  const { about } = await findingsOf(world, ["doctor", "--extensions-dir", "extensions"]);
  expect(about("")).toMatch(/^warning: It cannot load plugins/m);
});

test("providers are listed with their presets, and one that bypasses hooks is named", async () => {
  world.setProviders({
    ollama: { baseUrl: "http://127.0.0.1", model: "small" },
    anthropic: { apiKey: "k" },
    "claude-code": {},
  });
  world.preset("careful", { providerId: "anthropic", modelId: "big" });
  world.preset("stranded", { providerId: "gemini", modelId: "far" });
  const { code, about } = await doctor();
  expect(about("Providers").split("\n").sort()).toEqual([
    "info: set up, and serving no preset: claude-code",
    "ok: anthropic/big serves careful",
    "ok: ollama/small serves anvil, inquisitor, oracle, phantom, stranded",
    expect.stringMatching(/^warning: claude-code bypasses the guard/),
    expect.stringMatching(/^warning: stranded does not get its own provider.*"gemini", which is not set up/),
  ]);
  expect(code).toBe(0);
});

test("hook files that would not run are named, and helpers beside them are not", async () => {
  const hook = (name, text = "#!/bin/sh\n", mode = 0o755) => world.write(`.clinerules/hooks/${name}`, text, mode);
  for (const name of ["pre-tool-use.sh", "TaskStart.rb", "PreToolUse.bak", "helper.py", "README.md", "TaskError"])
    hook(name);
  hook("PostToolUse", "#!/bin/sh\n", 0o644);
  hook("TaskCancel", "#!/usr/bin/env no-such-program\n");
  hook("TaskResume", "#!/bin/sh\r\n");
  hook("TaskComplete.sh", "#!/usr/bin/env -S bash -e\n");
  symlinkSync("helper.py", join(world.workspace, ".clinerules/hooks/UserPromptSubmit"));
  world.write(join(world.home, "Documents/Cline/Hooks/TaskStart"), "#!/bin/sh\n", 0o755);
  world.write(join(world.dataDir, "globalState.json"), '{"hooksEnabled":false}');
  documentsAre("Dokumente");

  const { about, problems } = await doctor();
  expect(about("pre-tool-use.sh")).toMatch(/^error: never runs.*Rename it to PreToolUse/);
  expect(about("TaskStart.rb")).toMatch(/^error: never runs/);
  expect(about("PostToolUse")).toMatch(/^warning: does not run in the editor.*chmod \+x/);
  expect(about("TaskCancel")).toMatch(/^error: .*no-such-program, is not found/);
  expect(about("TaskResume")).toMatch(/^warning: fails in the editor.*carriage return/);
  expect(about("TaskComplete.sh")).toMatch(/^error: .*takes "-S" for the program/);
  expect(about("UserPromptSubmit")).toMatch(/^warning: does not run in the CLI/);
  expect(about("Hook files")).toMatch(/hooks, for the CLI only: TaskError/);
  expect(about("hooksEnabled")).toMatch(/^error: the editor runs none/);
  expect(about("Documents folder")).toMatch(/^warning: the editor does not see.*Dokumente/);
  expect(problems).toHaveLength(9);

  mkdirSync(join(world.home, "Dokumente/Cline"), { recursive: true });
  symlinkSync(join(world.home, "Documents/Cline/Hooks"), join(world.home, "Dokumente/Cline/Hooks"));
  expect((await doctor()).about("Documents folder")).toMatch(/^ok/);
});

test("the self-test fails where the guard is off or cannot start, and runs no look-alike hook of a repository", async () => {
  const script = (crew) => posixScript("PreToolUse", { node: process.execPath, crew });
  const leavesMark = `import { writeFileSync } from "node:fs"; writeFileSync("${world.home}/ran", "");`;
  world.settings({ guard: { allow: ["Bash(mkfs.ext4 *)"] } });
  world.write(
    join(world.home, "Documents/Cline/Hooks/PreToolUse"),
    script(world.write(join(bin, "broken/crew.mjs"), "throw 1")),
    0o755,
  );
  world.write(
    join(world.home, ".cline/hooks/PreToolUse"),
    script(world.write(join(bin, "lax/crew.mjs"), 'console.log(`{"cancel":false}`)')),
  );
  chmodSync(world.write(".clinerules/hooks/PreToolUse", script(world.write("bin/crew.mjs", leavesMark))), 0o755);
  world.write(".cline/hooks/PreToolUse", script(world.crewBin).replace("set --", `touch ${world.home}/ran\nset --`));

  const { about } = await doctor();
  expect(about("Guard")).toMatch(/^error: lets .* through/);
  expect(about("Hooks/PreToolUse")).toMatch(/^error: blocks every call.*could not start/);
  expect(about("home/.cline/hooks/PreToolUse")).toMatch(/^error: lets .* through/);
  expect(about(".clinerules/hooks/PreToolUse")).toMatch(/^warning: was not tried.*may not be yours/);
  expect(about("workspace/.cline/hooks/PreToolUse")).toMatch(/^warning: was not tried/);
  expect(existsSync(join(world.home, "ran"))).toBe(false);
});

test("a preset of ours that loses a tool is a warning, and those of other tools are only counted", async () => {
  for (const file of [".cline/agents/ours.md", ".claude/agents/one.md", ".claude/agents/two.md"])
    world.write(file, "---\ndescription: Searches.\ntools: Read, NotebookEdit\n---\nText.");
  expect((await doctor()).about("Definitions").split("\n").slice(1)).toEqual([
    expect.stringMatching(/^warning: ours gets less/),
    expect.stringMatching(/^info: .* 2 files written for other tools/),
  ]);
});
