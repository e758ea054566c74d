import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { expect } from "vitest";
import { endProcesses, listProcesses } from "../../src/shell/processes.ts";
import { attempt } from "../../src/system/attempt.ts";
import { withSandbox } from "../support/sandbox.ts";
import { until } from "../support/world.ts";
import { createStage, get, serve } from "./stage.ts";

const test = withSandbox();
const running = async (stage) => (await listProcesses(stage.home)).map(({ command }) => command);

/** Only this stage's have its folder among their arguments. */
function bubblewrapsOf({ paths }) {
  const argumentsOf = (pid) => attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")) ?? [""];
  const isOurs = (args) => args[0].endsWith("/bwrap") && args.includes(paths.sandboxes);
  return readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid > 1 && isOurs(argumentsOf(pid)))
    .slice(0, 1);
}

test.each([{}, { network: [] }])(
  "a server outlasts its call, and the next reaches and kills it (%j)",
  async (settings) => {
    const stage = await createStage();
    const [run, port] = [stage.shell(settings), await getPort()];
    stage.write("server.js", `require("http").createServer((_, r) => r.end("up")).listen(${port}, "127.0.0.1")`);
    expect((await run(get(port))).output).not.toContain("Blocked");
    const { output: pid } = await run("node server.js > server.log 2>&1 & echo $!");
    // The crew's and Cline's own files come and go meanwhile.
    for (const path of [`${stage.paths.ledger}-wal`, stage.paths.globalState]) stage.write(path, "{}");
    await until(async () => (await run(get(port))).output === "up");
    expect(await running(stage)).toEqual(["node server.js"]);
    expect((await run(`kill ${pid}`)).code).toBe(0);
    await until(async () => (await running(stage)).length === 0);
  },
);

test("commands run side by side, and end by time, by a stop, with their owner or with their sandbox", async () => {
  const stage = await createStage({ ODD: "it's $a\n`b`" });
  const run = stage.shell();
  const pair = await Promise.all([
    run("until [ -e a ]; do sleep 0.02; done; exit 3"),
    run('touch a; printf %s "$ODD" >&2; cat'),
  ]);
  expect(pair).toMatchObject([{ code: 3 }, { code: 0, output: "it's $a\n`b`" }]);
  await run("setsid sleep 971 & (env -i sleep 972 &)");
  expect(await run("sleep 973", { timeoutSeconds: 0.001 })).toMatchObject({ timedOut: true });
  await run("sleep 974 &", { owners: undefined });
  const stop = new AbortController();
  const stopped = run("touch began; sleep 975", { signal: stop.signal }).catch(() => "stopped");
  await until(() => existsSync(join(stage.workspace, "began")));
  stop.abort();
  expect(await stopped).toBe("stopped");
  await until(async () => `${(await running(stage)).sort()}` === "sleep 971,sleep 972");
  await endProcesses(stage.home);
  expect(await running(stage)).toEqual([]);

  const cut = run("touch cut; sleep 976");
  await until(() => existsSync(join(stage.workspace, "cut")));
  for (const pid of bubblewrapsOf(stage)) process.kill(pid, "SIGKILL");
  expect((await cut).code).not.toBe(0);
  await until(async () => (await run("echo again").catch(() => ({}))).output === "again\n");
  await expect(run("true", { cwd: join(stage.workspace, "gone") })).rejects.toThrow("that folder does not exist");
});

test("a Node project installs from a listed registry, builds and tests", async () => {
  const stage = await createStage();
  stage.inHome("package/package.json", '{ "name": "dep", "version": "1.0.0" }');
  stage.inHome("package/index.js", "module.exports = 42");
  const tarball = execFileSync("tar", ["-cz", "-C", stage.home, "package"]);
  const { port } = await serve((url) => {
    const version = { name: "dep", version: "1.0.0", dist: { tarball: `http://127.0.0.1:${port}/dep.tgz` } };
    return url === "/dep.tgz" ? tarball : JSON.stringify({ name: "dep", versions: { "1.0.0": version } });
  });
  stage.inHome(".npmrc", `registry=http://127.0.0.1:${port}/\naudit=false\nupdate-notifier=false\n`);
  const scripts = { build: "node -p \"require('dep')\" > out.txt", pretest: "npm run build", test: "grep 42 out.txt" };
  stage.write("package.json", JSON.stringify({ scripts, dependencies: { dep: "1.0.0" } }));
  expect(await stage.shell({ network: [`127.0.0.1:${port}`] })("npm install && npm test")).toMatchObject({ code: 0 });
  expect([existsSync(stage.inHome(".npm/_cacache")), stage.log()]).toEqual([true, []]);
});

test("a Python project builds a wheel, installs it in a new environment and passes its tests", async ({ skip }) => {
  const stage = await createStage();
  const run = stage.shell();
  const hasPython = process.env.CI || (await run("/usr/bin/python3 -c 'import ensurepip, pytest'")).code === 0;
  skip(!hasPython, "it needs Debian's python3-venv and python3-pytest");
  const files = {
    "calc.py": "ANSWER = 42",
    "calc-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: calc\nVersion: 1",
    "calc-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
    "calc-1.dist-info/RECORD": "calc.py,,",
  };
  for (const [name, text] of Object.entries(files)) stage.write(`src/${name}`, `${text}\n`);
  stage.write(
    "test_calc.py",
    "import calc, multiprocessing\ndef test_it(tmp_path):\n  with multiprocessing.Manager() as m: assert m.list([calc.ANSWER])[0] == 42\n",
  );
  const steps = [
    "/usr/bin/python3 -m venv --without-pip --system-site-packages .venv",
    ". .venv/bin/activate",
    "python -m zipfile -c calc-1-py3-none-any.whl src/*",
    "PYTHONPATH=$(echo /usr/share/python-wheels/pip-*.whl) python -m pip install --no-index --disable-pip-version-check calc-1-py3-none-any.whl",
    "python -m pytest -q test_calc.py",
  ];
  expect((await run(steps.join(" && "))).output).toContain("1 passed");
});
