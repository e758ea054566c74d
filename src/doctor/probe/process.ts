// The process in which other people's plugins run. Its one argument is the URL of `@cline/core`.
import { statSync } from "node:fs";
import { createBirpc } from "birpc";
import { declaredEntries } from "../../cline/files/plugin-files.ts";
import type { Sdk } from "../../cline/runner/backend.ts";
import { LoadedPlugin } from "./load.ts";
import type { LoadRequest, ProbeEvents, ProbeFunctions } from "./protocol.ts";

let importing: Promise<Sdk> | undefined;
const openSdk = (): Promise<Sdk> => (importing ??= import(process.argv[2] ?? ""));
let current: LoadedPlugin | undefined;

const functions: ProbeFunctions = {
  async discover(where) {
    const sdk = await openSdk();
    if ("workspace" in where) {
      const entries = sdk.resolveAgentPluginPaths({ workspacePath: where.workspace, includeDisabled: true });
      const enabled = sdk.filterDisabledPluginPaths(entries);
      return { entries, disabled: entries.filter((entry) => !enabled.includes(entry)) };
    }
    if (!statSync(where.path).isDirectory()) return { entries: [where.path], disabled: [] };
    // Cline reads a package's manifest only when it comes upon the package inside a folder.
    const declared = declaredEntries(where.path);
    return { entries: declared.length > 0 ? declared : sdk.discoverPluginModulePaths(where.path), disabled: [] };
  },
  async load(request) {
    await functions.release();
    current = new LoadedPlugin(await openSdk());
    return current.load(request, parent.log);
  },
  tryHook: async (request, name) => (await inGoodOrder(request)).tryHook(name),
  tryBuilder: async (request, index) => (await inGoodOrder(request)).tryBuilder(index),
  async release() {
    await current?.release();
    current = undefined;
  },
};

/** A time-out kills the worker, and the next call would be charged for starting another. */
async function inGoodOrder(request: LoadRequest): Promise<LoadedPlugin> {
  if (current && !current.lastError) return current;
  await functions.release();
  current = new LoadedPlugin(await openSdk());
  await current.load(request, parent.log);
  return current;
}

const parent = createBirpc<ProbeEvents, ProbeFunctions>(functions, {
  post: (message) => process.send?.(message),
  on: (receive) => process.on("message", receive),
  eventNames: ["log"],
});
process.on("worker", ({ stderr }) => stderr.on("data", (text) => parent.log(`[stderr] ${String(text).trimEnd()}`)));
// An ordinary exit would wait for a worker that is stuck in a system call.
process.on("disconnect", () => process.kill(process.platform === "win32" ? process.pid : -process.pid, "SIGKILL"));
