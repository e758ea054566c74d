import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { publint } from "publint";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { call } from "../../src/testing/index.ts";
import { shell } from "../support/steps.ts";
import { createWorld, gate, ROOT, toolNames } from "../support/world.ts";

const SLOW = 400_000;
/** npm needs this machine's settings and cache to reach its packages. */
const NPM = {
  npm_config_cache: join(process.env.HOME, ".npm"),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^npm_config_(cache|userconfig|registry)$|proxy|cert/i.test(name)),
  ),
};

let folder, checkout, tarball, world;

beforeAll(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "crew-package-")));
  checkout = join(folder, "checkout");
  const sources = readdirSync(ROOT).filter((name) => !["node_modules", "dist", ".git"].includes(name));
  for (const name of sources) cpSync(join(ROOT, name), join(checkout, name), { recursive: true });
  const inCheckout = (program, ...args) =>
    execFileSync(program, args, { cwd: checkout, encoding: "utf8", stdio: "pipe" });
  inCheckout("git", "init", "--quiet");
  inCheckout("git", "add", ".");
  inCheckout("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "-m", "All");
  // Packing builds, and would take dist/ from under the other tests if it ran in the real checkout.
  symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));
  tarball = join(folder, inCheckout("npm", "pack", "--pack-destination", folder).trim().split("\n").at(-1));
  for (const name of ["node_modules", "dist"]) rmSync(join(checkout, name), { recursive: true });
});
afterAll(() => rmSync(folder, { recursive: true, force: true }));
beforeEach(async () => {
  world = await createWorld({ install: false });
});
afterEach(() => world.close());

async function succeeds(running) {
  const { code, output } = await running;
  expect(code, output).toBe(0);
  return output;
}

/** A one-shot delegates to a builder in a worktree, is held until it ends, and merges its work. A detached subagent outlives it. */
async function expectDelegation(env) {
  const child = world.role(shell("echo made > made.txt"), "Made it.");
  const exit = call("submit_and_exit", { summary: "The work has been delegated.", verified: true });
  const late = gate("After Cline.");
  const parent = world.role(
    call("start_subagent", { task: child.task, preset: "anvil", isolation: "worktree" }),
    exit,
    call("wait_subagents"),
    ({ results }) => call("merge_subagent", { sessionId: results[0].value.sessionId }),
    call("start_subagent", { task: world.role(late).task, detach: true }),
    exit,
  );
  const output = await succeeds(world.cline([parent.task], { env }));
  const [merge, detached] = parent.requests.at(-1).results.slice(-2);
  expect(merge.value, output).toMatchObject({ status: "merged" });
  late.open();
  expect(await succeeds(world.crew(["attach", detached.value.sessionId]))).toContain("After Cline.");
  expect(world.read("made.txt")).toBe("made\n");
  expect(toolNames(parent.requests[0]).filter((name) => name === "start_subagent")).toHaveLength(1);
  expect(parent.requests[0].system.match(/^# Subagents$/gm)).toHaveLength(1);
  expect(world.query("SELECT status FROM runs WHERE label = 'anvil'")).toEqual([{ status: "completed" }]);
}

/** The example runs and exits by itself, and its calls fit the types, in a folder that has only the package. */
async function expectApi(folder) {
  const example = join(folder, "api.mjs");
  cpSync(join(ROOT, "examples/api.mjs"), example);
  // Threads inherit Node's flags, and this one is an error in them.
  const inline = ["--input-type=module", "-e", `await import(${JSON.stringify(example)})`, "-"];
  const run = await world.exec(process.execPath, [...inline, world.role("Through the API.").task]);
  expect([run.code, run.stdout], run.output).toEqual([0, "Through the API.\n"]);
  const typed = join(folder, "typed.mts");
  const lines = ['import { openCrew } from "cline-crew";', 'await (await openCrew({ cwd: "." })).start({ task: 1 });'];
  writeFileSync(typed, lines.join("\n"));
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", typed];
  const { output } = await world.exec(process.execPath, tsc);
  expect(output.match(/error TS.*/g)).toEqual(["error TS2322: Type 'number' is not assignable to type 'string'."]);
}

test("the tarball holds only what runs, with its types, and passes publint", async () => {
  execFileSync("tar", ["-xzf", tarball, "-C", world.home]);
  const pkgDir = join(world.home, "package");
  expect(readdirSync(pkgDir).sort().join(" ")).toBe(
    "LICENSE README.md agents bin dist node_modules package.json plugin skills templates workflows",
  );
  expect(readdirSync(join(pkgDir, "dist")).filter((name) => /\.(cache|map)$/.test(name))).toEqual([]);
  expect((await publint({ pkgDir, pack: false, strict: true, level: "warning" })).messages).toEqual([]);
});

test.each([
  ["the tarball", () => tarball],
  ["a git URL", () => `git+file://${checkout}`],
])(
  "after npm install -g of %s, crew runs a workflow and installs the plugin",
  async (_, source) => {
    const prefix = join(world.home, "global");
    await succeeds(world.exec("npm", ["install", "-g", "--prefix", prefix, source()], { env: NPM }));
    const crew = (...args) => succeeds(world.exec(join(prefix, "bin/crew"), args));
    world.workflow("w", { steps: { only: { task: world.role("From the package.").task } } });
    expect(await crew("run", "-w", "w")).toContain("From the package.");
    await crew("run", "-w", "w", "--detach");
    expect(await crew("attach")).toContain("From the package.");
    if (source() === tarball) await expectApi(join(prefix, "lib"));
    await crew("install");
    await expectDelegation();
  },
  SLOW,
);

test.each([
  ["a folder", () => [checkout]],
  ["a git URL", () => ["--git", "https://git.example.invalid/team/cline-crew.git"]],
  ["the tarball", () => ["--npm", `cline-crew@file:${tarball}`]],
])(
  "after cline plugin install of %s, the crew runs, and only once beside a second copy",
  async (route, source) => {
    // Cline refuses file:// URLs.
    world.git(
      "config",
      "--global",
      `url.file://${checkout}.insteadOf`,
      "https://git.example.invalid/team/cline-crew.git",
    );
    await succeeds(world.cline(["plugin", "install", ...source()], { env: NPM }));
    expect(existsSync(join(checkout, "dist"))).toBe(false);
    await expectDelegation();
    if (route !== "a folder") return;
    rmSync(join(world.workspace, "made.txt"));
    rmSync(join(world.dataDir, "plugins/subagents"), { recursive: true });
    await succeeds(world.crew(["install"]));
    await expectDelegation();
  },
  SLOW,
);

test("the main flow runs in Cline's older sandbox", async () => {
  await succeeds(world.crew(["install"]));
  // A busy machine can take more than the sandbox's 4 s to load any plugin.
  await expectDelegation({ CLINE_PLUGIN_MODE: "sandbox", CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "60000" });
});
