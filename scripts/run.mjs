// Runs a task after doing whatever set-up it needs, so that `npm start` and `npm test` work in a fresh clone.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The SDK needs 22, and the scripts here are TypeScript, which Node runs from 22.18. */
const NEEDED = [22, 18];
const root = fileURLToPath(new URL("..", import.meta.url));
// Inside node_modules, because `cline plugin install` copies everything else.
const cache = join(root, "node_modules", ".cache");
const bin = (path) => join(root, "node_modules", path);

const TASKS = {
  start: [["scripts/demo/main.ts"]],
  test: [[bin("vitest/vitest.mjs"), "run"]],
  "test:fast": [[bin("vitest/vitest.mjs"), "run", "--project", "fast*"]],
  bench: [["bench/main.ts"]],
  check: [
    [bin("@biomejs/biome/bin/biome"), "ci", "--error-on-warnings"],
    [bin("typescript/bin/tsc")],
    [bin("typescript/bin/tsc"), "--project", "src/web/page"],
    ["scripts/check-layers.ts"],
    [bin("knip/bin/knip.js")],
  ],
};

function run(command, args, env = {}) {
  const shell = process.platform === "win32" && command === "npm";
  return spawnSync(command, args, { cwd: root, stdio: "inherit", shell, env: { ...process.env, ...env } }).status ?? 1;
}

function must(command, args, env) {
  const status = run(command, args, env);
  if (status !== 0) process.exit(status);
}

function isNewEnough(node) {
  const [major, minor] = (spawnSync(node, ["-p", "process.versions.node"], { encoding: "utf8" }).stdout ?? "")
    .split(".")
    .map(Number);
  return major > NEEDED[0] || (major === NEEDED[0] && minor >= NEEDED[1]);
}

function installPackages() {
  const stamp = join(cache, "installed-lockfile");
  const wanted = createHash("sha256")
    .update(readFileSync(join(root, "package-lock.json")))
    .digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.error("Installing packages…");
  must("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  mkdirSync(cache, { recursive: true });
  writeFileSync(stamp, wanted);
}

function findNode() {
  if (isNewEnough(process.execPath)) return process.execPath;
  const folder = join(cache, "node");
  const node = join(folder, "bin", process.platform === "win32" ? "node.exe" : "node");
  if (isNewEnough(node)) return node;

  console.error(`This is Node ${process.versions.node}. Fetching Node ${NEEDED[0]} into the checkout…`);
  rmSync(folder, { recursive: true, force: true });
  run("micromamba", [
    "create",
    "-qy",
    "-p",
    folder,
    "--override-channels",
    "-c",
    "conda-forge",
    `nodejs>=${NEEDED.join(".")},<23`,
  ]);
  if (isNewEnough(node)) return node;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  // Newer npm runs a package's install script, which here unpacks the binary, only where it is allowed by name.
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, allowScripts: { node: true } }));
  must("npm", [
    "install",
    "--prefix",
    folder,
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    `node@^${NEEDED.join(".")}`,
  ]);
  symlinkSync(join(folder, "node_modules", "node", "bin"), join(folder, "bin"), "junction");
  if (isNewEnough(node)) return node;
  console.error(`Could not fetch Node. Install Node ${NEEDED.join(".")} or later, and try again.`);
  process.exit(1);
}

const [task, ...extraArgs] = process.argv.slice(2);
installPackages();
const node = findNode();
const env = { PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
if (task !== "test:fast") must(node, ["scripts/build.mjs"], env);
for (const args of TASKS[task]) must(node, ["--disable-warning=ExperimentalWarning", ...args, ...extraArgs], env);
