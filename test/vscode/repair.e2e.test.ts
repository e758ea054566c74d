import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, until } from "../support/world.ts";
import { editorWorld, treeOf } from "./extension.ts";

const RUNTIME = join(ROOT, "node_modules/@cline/core/dist/plugin-runtime");
const failsWith = (text) => ({ code: 1, output: expect.stringContaining(text) });
const passesWith = (text) => ({ code: 0, output: expect.stringContaining(text) });

/** A Node that passes for a fit one, and runs `script` in place of the bootstrap. */
const nodeThat = (world, script) => ({
  CLINE_JS_RUNTIME_PATH: world.write("../odd-node", `#!/bin/sh\n[ "$1" = -e ] && exit 0\n${script}\n`, 0o755),
});

/** Passes the probe at once. The real runtime takes seconds, which only the tests of the probe itself spend. */
function quickProbe(world) {
  const sandbox = world.write(
    "../sandbox.cjs",
    `const plugins = [{ pluginId: "probe", contributions: { tools: [] } }];
     process.on("message", ({ id, args }) => process.send({ id, ok: true, result: args.input?.word ?? { plugins } }));`,
  );
  return nodeThat(world, `exec "${process.execPath}" "${sandbox}"`);
}

test("nothing changes in a dry run, without a terminal, or for an agent", async () => {
  const world = await editorWorld();
  const { tree, target } = world.extension({ layout: "combined" });
  const before = tree();

  const dry = await world.repair(["--dry-run"], { env: { CLINE_ACTIVE: "true" } });
  expect(dry).toMatchObject(passesWith("Cline 4.1.13 in VS Code: repairable"));
  for (const text of [target, "any repository that you open", "cline.rollout.bundleOverride", "CLINE_JS_RUNTIME_PATH"])
    expect(dry.output).toContain(text);
  expect(await world.repair([])).toMatchObject(failsWith("Pass --yes"));
  for (const mark of ["CLINE_ACTIVE", "CLINE_CONNECTOR_CLI_LAUNCH"])
    expect(await world.repair(["--yes"], { env: { [mark]: "true" } })).toMatchObject(failsWith("Only the user"));
  expect(await world.repair(["--undo"], { env: { CLINE_ACTIVE: "true" } })).toMatchObject(failsWith("Only the user"));
  expect(tree()).toEqual(before);
});

test("in a terminal it warns and asks, and only a yes repairs", async () => {
  const world = await editorWorld();
  const { target } = world.extension();
  async function answer(text) {
    const env = { ...world.env, ...quickProbe(world), NODE: process.execPath, CREW: world.crewBin };
    const terminal = spawn("script", ["-qec", '"$NODE" "$CREW" vscode repair', "/dev/null"], { env });
    let shown = "";
    terminal.stdout.on("data", (data) => (shown += data));
    await until(() => shown.includes("[y/N]"));
    expect(shown).toContain("can run code as you");
    terminal.stdin.write(text);
    return (await once(terminal, "close"))[0];
  }
  expect([await answer("\n"), existsSync(target)]).toEqual([1, false]);
  expect([await answer("y\n"), existsSync(target)]).toEqual([0, true]);
});

test("a repair adds the runtime and a receipt, and a second one only tests it", async () => {
  const world = await editorWorld();
  const { target, tree, folder } = world.extension({ editor: "a folder of its own" });
  const where = ["--extensions-dir", dirname(folder)];
  const repaired = await world.repair(["--yes", ...where], { env: { PATH: world.home } });
  expect(repaired).toMatchObject(passesWith("a probe plugin loaded"));
  expect(repaired.output).toContain("WARNING: There is no node on PATH.");

  const { "cline-crew-receipt.json": _, ...staged } = treeOf(target);
  expect(staged).toEqual(treeOf(RUNTIME));
  expect(JSON.parse(readFileSync(join(target, "cline-crew-receipt.json"), "utf8"))).toEqual({
    format: 1,
    runtime: "0.2.2",
    stagedAt: expect.any(String),
    files: Object.fromEntries(Object.entries(staged).filter(([, digest]) => digest)),
  });

  const after = tree();
  expect(await world.repair(where)).toMatchObject({ code: 0, output: expect.stringMatching(/by crew.*Tested/s) });
  expect(await world.repair(["--undo", "--dry-run", ...where])).toMatchObject(passesWith("would remove"));
  expect(tree()).toEqual(after);
});

test("a failed probe rolls the repair back, and says why", async () => {
  const world = await editorWorld();
  const { tree } = world.extension();
  const before = tree();
  const result = await world.repair(["--yes"], { env: nodeThat(world, "echo 'Error: no luck' >&2; exit 7") });
  expect(result).toMatchObject(failsWith("rolled back.\n  The plugin runtime ended with code 7: Error: no luck"));
  expect(tree()).toEqual(before);
});

test("a repair that is killed leaves plugins off, and undo clears what it left", async () => {
  const world = await editorWorld();
  const { tree, target } = world.extension();
  const before = tree();
  expect((await world.repair(["--yes"], { env: nodeThat(world, "kill -9 $PPID") })).code).toBe(null);
  expect(existsSync(target)).toBe(false);
  expect(tree()).not.toEqual(before);
  expect((await world.repair(["--undo"])).code).toBe(0);
  expect(tree()).toEqual(before);
  expect(await world.repair(["--undo"])).toMatchObject(passesWith("no repair to undo"));
});

test("of several versions, each is judged by its files, and undo finds the replaced ones too", async () => {
  const world = await editorWorld();
  const old = world.extension({ version: "4.1.9" });
  const env = quickProbe(world);
  await world.repair(["--yes"], { env });
  world.write(join(old.folder, "../.obsolete"), '{"saoudrizwan.claude-dev-4.1.9":true}');
  const updated = world.extension({ version: "4.1.10", layout: "combined" });
  const bare = world.extension({ version: "4.1.11", editor: ".cursor", bundle: "// No loader." });
  const crowded = world.extension({ editor: ".windsurf" });
  crowded.write("dist/extensions/theirs.js", "");
  const untouched = [bare.tree(), crowded.tree()];

  const { code, output } = await world.repair(["--yes"], { env });
  expect(code).toBe(1);
  expect(output.match(/^(Repaired )?Cline \d.*?:( \w+( \w+)?$)?/gm)).toEqual([
    "Cline 4.1.10 in VS Code: repairable",
    "Cline 4.1.11 in Cursor: no loader",
    "Cline 4.1.13 in Windsurf: foreign files",
    "Repaired Cline 4.1.10 in VS Code:",
  ]);
  expect((await world.repair(["--undo"])).code).toBe(0);
  expect([existsSync(old.target), existsSync(updated.target)]).toEqual([false, false]);
  expect([bare.tree(), crowded.tree()]).toEqual(untouched);
});

test("a runtime that is not ours is tested, and never changed", async () => {
  const world = await editorWorld();
  const shipped = world.extension();
  symlinkSync(RUNTIME, shipped.target);
  expect(await world.repair([])).toMatchObject({ code: 0, output: expect.stringMatching(/already fine.*Tested/s) });

  const patched = world.extension({ editor: ".cursor" });
  patched.write("dist/extensions/plugin-sandbox-bootstrap.js", 'require("a-missing-package");');
  patched.write("node_modules/@cline/core/package.json", "{}");
  const before = patched.tree();
  expect(await world.repair(["--extensions-dir", patched.folder])).toMatchObject(failsWith("a-missing-package"));
  expect(await world.repair(["--undo"])).toMatchObject(passesWith("no repair to undo"));
  expect(patched.tree()).toEqual(before);
});

test("a repair from another SDK is replaced, and undo names the file that it keeps", async () => {
  const world = await editorWorld();
  const { target, write } = world.extension();
  write("dist/extensions/cline-crew-receipt.json", '{"format":1,"runtime":"0.1.0","stagedAt":"","files":{}}');
  const env = quickProbe(world);
  expect(await world.repair(["--yes"], { env })).toMatchObject(passesWith("An earlier repair staged SDK 0.1.0."));
  write("dist/extensions/package.json", "edited");
  expect(await world.repair(["--undo"])).toMatchObject(failsWith("changed after the repair: package.json"));
  expect(readdirSync(target)).toEqual(["cline-crew-receipt.json", "package.json"]);
  rmSync(join(target, "package.json"));
  expect((await world.repair(["--undo"])).code).toBe(0);
  expect(existsSync(target)).toBe(false);
});

test("a read-only folder is named as the cause", async () => {
  const world = await editorWorld();
  const { tree, target } = world.extension();
  const before = tree();
  chmodSync(dirname(target), 0o555);
  const command = [process.execPath, world.crewBin, "vscode", "repair", "--yes"];
  // Permissions bind root only once it has given up the right to ignore them.
  const [program, ...args] = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override", ...command] : command;
  const result = await world.exec(program, args);
  chmodSync(dirname(target), 0o755);
  expect(result).toMatchObject(failsWith("The folder is read-only"));
  expect(tree()).toEqual(before);
});

test("finding no extension is an error that says where it looked", async () => {
  const world = await editorWorld();
  expect(await world.repair([])).toMatchObject(failsWith("No editor was found."));
  expect(await world.repair(["--extensions-dir", "."])).toMatchObject(failsWith(`extension in ${world.workspace}.`));
  expect(await world.repair(["--extensions-dir", "nowhere"])).toMatchObject(failsWith("nowhere is not a folder."));
});
