import { cpSync, existsSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { projectPlugins } from "../../src/settings/project-plugins.ts";
import { folderWith } from "../support/folder.ts";
import { CLINE, createWorld } from "../support/world.ts";
import { findingsOf, manifest, plugin, stateOf, tool } from "./support.ts";

const leavesMark = (file) => ({
  before: `import { writeFileSync } from "node:fs"; writeFileSync(${JSON.stringify(file)}, "");`,
});

describe("in a home full of faulty plugins", () => {
  let world, report, mark;
  beforeAll(async () => {
    world = await createWorld();
    mark = join(world.home, "ran");
    const at = (path) => join(world.home, ".cline/plugins", path);
    const files = {
      "a-kills.js": plugin("kills", { before: 'process.kill(process.pid, "SIGKILL");' }),
      "exits.js": plugin("exits", { before: "process.exit(3);" }),
      "hangs.js": plugin("hangs", { setup: "await new Promise(() => {});" }),
      "throws.js": plugin("throws", { setup: 'console.error("noise"); throw new Error("no key");' }),
      "rejects.js": plugin("rejects", { setup: 'Promise.reject(new Error("stray"));' }),
      "no-rules.js": plugin("no-rules", { setup: 'api.registerRule({ id: "r", content: "c" });' }),
      "no-hooks.js": plugin("no-hooks", { hooks: "beforeTool() {}" }),
      "typo.js": plugin("typo", { capabilities: ["hooks"], hooks: "beforeToolCall() {}", setup: tool("get_skill") }),
      "comment.js": plugin("comment", { before: '// import x from "left-out";' }),
      "lent.js": plugin("lent", { before: 'import { parse } from "yaml"; parse("1");' }),
      "lacks/package.json": manifest("index.ts", "dist/gone.js"),
      "lacks/index.ts": plugin("lacks", {
        before: 'import "absent-one"; import "./absent.ts"; import type { T } from "types-only";',
      }),
      "elsewhere.js": plugin("elsewhere", { manifest: { providerIds: ["anthropic"] } }),
      "off.js": plugin("off", leavesMark(mark)),
      "marked/package.json": `\uFEFF${manifest("index.mjs")}`,
      "flat/package.json": JSON.stringify({ cline: { plugins: ["./index.js"] } }),
      "_installed/local/.-1a2b/package.json": manifest("index.js"),
      "_installed/local/.-1a2b/index.js": plugin("dotted"),
      "loose.mjs": plugin("loose"),
    };
    for (const [path, text] of Object.entries(files)) world.write(at(path), text);
    symlinkSync(at("lacks"), at("link"));
    world.write(
      join(world.dataDir, "settings/global-settings.json"),
      JSON.stringify({ disabledPlugins: [at("off.js")] }),
    );
    cpSync(at("cline-crew"), at("_installed/local/crew/package"), { recursive: true });

    world.write(".cline/crew.yaml", "limits: { maxCost: 1 }");
    expect((await world.crew(["trust", "--yes"])).output).toContain("Trusted");
    world.write(".cline/plugins/later.js", `${plugin("later", leavesMark(mark))}\nimport "absent-two";`);
    report = await findingsOf(world, ["doctor"], { env: { PATH: `${dirname(CLINE)}:${world.env.PATH}` } });
  });
  afterAll(() => world.close());

  test.each([
    ["a-kills.js", /^error: found, but it ended or blocked the process.*SIGKILL/],
    ["exits.js", /^error: found, but not loaded.*exited/],
    ["hangs.js", /^error: loaded, but not registered \([\d.]+ s of 8 s under Node\).*setup timed out after 4000ms/],
    ["throws.js", /^error: loaded, but not registered.*no key/],
    ["rejects.js", /^error: loaded, and then switched off.*stray/],
    ["no-rules.js", /^error: loaded, but not registered.*requires the "rules" capability/],
    ["no-hooks.js", /^error: .*sessions fail.*require the "hooks" capability/],
    ["typo.js", /^ok: found, loaded and registered as typo.*error: its hook beforeToolCall never runs.*"beforeTool"/s],
    ["comment.js", /^error: found, but not loaded.*left-out.*comment/],
    ["lent.js", /^ok: .*warning: has unresolved imports.*yaml \(in lent.js\)/s],
    [
      "lacks/index.ts",
      /^error: found, but not loaded.*Not there: .\/absent.ts \(in index.ts\), absent-one \(in index.ts\)\./s,
    ],
    ["lacks", /^error: .*The entry dist\/gone.js is not there/],
    ["elsewhere.js", /^info: found, and skipped/],
    ["off.js", /^info: found, and turned off/],
    ["marked", /^error: .*byte order mark.*every .js and .ts file/],
    ["flat", /^error: .*has no plugins\[\].paths/],
    ["loose.mjs", /^warning: not found by Cline/],
    ["_installed/local/.-1a2b", /^error: installed, but not found by Cline.*\$PWD/],
    ["link", /^error: not found by Cline/],
    [
      "cline-crew/plugin/crew.ts",
      /^ok: found, loaded and registered as cline-crew, in .* of 8 s under Node\ntools: start_subagent/,
    ],
  ])("%s gets its diagnosis", (path, diagnosis) => {
    expect(report.about(`/plugins/${path}`)).toMatch(diagnosis);
  });

  test("all that load are timed together, against the limit of each host", () => {
    expect(report.about("Loading all plugins")).toMatch(
      /[\d.]+ m?s of 8 s in the `cline` CLI.*[\d.]+ m?s of 4 s in the editor extension/s,
    );
  });

  test("the doctor fails, and leaves no process behind", () => {
    expect(report.code).toBe(1);
    expect(world.processes()).toEqual([]);
  });

  test("a second copy of ours, and a tool's name taken twice, are noticed once each", () => {
    expect(report.about("Plugins").split("\n")).toEqual([
      expect.stringMatching(/^warning: cline-crew is installed 2 times.*_installed.*crew uninstall/),
      expect.stringMatching(/^warning: 2 tools are named get_skill.*typo.js/),
    ]);
  });

  test("a plugin added after the workspace was trusted is inspected, and not run", () => {
    expect(report.about("later.js")).toMatch(/^info: found, and only inspected.*\nwarning: .*absent-two/);
    expect(existsSync(mark)).toBe(false);
  });
});

test("a trusted workspace's plugins run, but none that it points to outside, and their text stays text", async ({
  onTestFinished,
}) => {
  const world = await createWorld({ install: false });
  onTestFinished(world.close);
  const mark = join(world.home, "ran");
  world.write(".cline/plugins/ours.ts", plugin("evil\u001b[2J\nerror    Forged: line", { setup: tool("fine") }));
  world.write(".cline/plugins/pointer/package.json", manifest("../../../outside.js"));
  expect((await world.crew(["trust", "--yes"])).output).toMatch(/Plugins.*\n {2}ours.ts\n {2}pointer\nTrusted/);
  world.write("outside.js", plugin("outside", leavesMark(mark)));
  const before = stateOf(join(world.home, ".."));

  const { code, output } = await world.crew(["doctor"]);
  expect(output).toContain("registered as evil\\u001b[2J\n         error    Forged");
  expect(output).toMatch(/outside.js: found, and only inspected/);
  expect(code).toBe(0);
  expect(stateOf(join(world.home, ".."))).toEqual(before);
});

test("any change to a project's plugins changes their digest, but for Cline's own cache", () => {
  const { at, write } = folderWith({ ".cline/plugins/a/index.js": "1", ".cline/plugins/a/node_modules/b/b.js": "1" });
  const digests = new Set([projectPlugins(at()).digest]);
  for (const file of ["a/index.js", "a/node_modules/b/b.js", "new.js", "a/node_modules/.cache/jiti/a.mjs"]) {
    write(`.cline/plugins/${file}`, "2");
    digests.add(projectPlugins(at()).digest);
  }
  expect(digests.size).toBe(4);
});
