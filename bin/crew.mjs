#!/usr/bin/env node
// The file hook starts once for every tool call, so nothing is imported before it is known to be needed.
const [command, ...args] = process.argv.slice(2);
const UNBUILT = "the package is not built. Run `npm install` in its folder.";

if (command === "hook" && args[0] !== "--help" && args[0] !== "-h") await answerHook();
else await runCommand();

async function answerHook() {
  try {
    // Importing one of Node's modules as ESM loads all that it exports, which takes longer than judging a command.
    const { createRequire } = process.getBuiltinModule?.("node:module") ?? (await import("node:module"));
    const { exports, saveCode } = loadCompiled(createRequire(new URL("../dist/", import.meta.url)), "./hook.cjs");
    await exports.hookCommand(args);
    if (args[0] === "PreToolUse") saveCode();
  } catch (error) {
    // Cline runs the tool when a hook fails.
    const errorMessage = `crew: ${error.code === "MODULE_NOT_FOUND" ? UNBUILT : error.message}`;
    console.log(JSON.stringify({ cancel: args[0] === "PreToolUse", errorMessage }));
  }
}

/** Like `require`, with V8's code kept from an earlier run. Node's own cache leaves out what is compiled on demand. */
function loadCompiled(require, name) {
  const fs = require("node:fs");
  const filename = require.resolve(name);
  const cache = `${filename}.${process.version}-${process.arch}-${fs.statSync(filename).mtimeMs}.cache`;
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const source = `(function (module, require, __filename) {${fs.readFileSync(filename, "utf8")}\n})`;
  const script = new (require("node:vm").Script)(source, { filename, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, require, filename);
  function saveCode() {
    if (cachedData && !script.cachedDataRejected) return;
    try {
      fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      fs.renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // In a folder that cannot be written, each start is a little slower.
    }
  }
  return { exports: module.exports, saveCode };
}

async function runCommand() {
  const { existsSync, realpathSync } = await import("node:fs");
  const { fileURLToPath } = await import("node:url");
  const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
  // In a checkout on an older Node, `npm start` and `npm test` leave a newer one here.
  const fetchedNode = inPackage("node_modules/.cache/node/bin/node");
  const hasSqlite = process.getBuiltinModule?.("node:module").isBuiltin("node:sqlite");

  if (!hasSqlite && existsSync(fetchedNode) && realpathSync(fetchedNode) !== process.execPath) {
    const { spawnSync } = await import("node:child_process");
    process.exitCode = spawnSync(fetchedNode, process.argv.slice(1), { stdio: "inherit" }).status ?? 1;
  } else if (existsSync(inPackage("dist/cli.mjs"))) {
    // Node 22 calls its SQLite experimental at every start.
    process.removeAllListeners("warning");
    await import("../dist/cli.mjs");
  } else {
    console.error(`crew: ${UNBUILT}`);
    process.exitCode = 1;
  }
}
