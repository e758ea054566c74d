#!/usr/bin/env node
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const inPackage = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
// In a checkout on an older Node, `npm start` and `npm test` leave a newer one here.
const fetchedNode = inPackage("node_modules/.cache/node/bin/node");

if (!process.getBuiltinModule?.("node:module").isBuiltin("node:sqlite") && existsSync(fetchedNode)) {
  process.exitCode = spawnSync(fetchedNode, process.argv.slice(1), { stdio: "inherit" }).status ?? 1;
} else if (existsSync(inPackage("dist/cli.mjs"))) {
  // Node 22 calls its SQLite experimental at every start.
  process.removeAllListeners("warning");
  await import("../dist/cli.mjs");
} else {
  console.error("crew: the package is not built. Run `npm install` in its folder.");
  process.exitCode = 1;
}
