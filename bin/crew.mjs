#!/usr/bin/env node
// The file hook starts once for every tool call, so nothing is imported before it is known to be needed.
const [command, ...args] = process.argv.slice(2);
const UNBUILT = "the package is not built. Run `npm install` in its folder.";

if (command === "hook" && args[0] !== "--help" && args[0] !== "-h") await answerHook();
else await runCommand();

async function answerHook() {
  const bundle = await import("../dist/hook.mjs").catch(() => undefined);
  if (bundle) await bundle.hookCommand(args);
  // Cline runs the tool when a hook fails.
  else console.log(JSON.stringify({ cancel: args[0] === "PreToolUse", errorMessage: `crew: ${UNBUILT}` }));
}

async function runCommand() {
  const { existsSync } = await import("node:fs");
  const { fileURLToPath } = await import("node:url");
  const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
  // In a checkout on an older Node, `npm start` and `npm test` leave a newer one here.
  const fetchedNode = inPackage("node_modules/.cache/node/bin/node");

  if (!process.getBuiltinModule?.("node:module").isBuiltin("node:sqlite") && existsSync(fetchedNode)) {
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
