import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { oneLine } from "../text/clip.ts";

const PATIENCE_MS = 60_000;

/** It reaches the SDK as the crew does: late, and from a TypeScript entry. */
const PROBE_PLUGIN = `export default {
  name: "cline-crew-probe",
  manifest: { capabilities: ["tools"] },
  setup(api) {
    api.registerTool({
      name: "probe",
      description: "Loads the SDK.",
      inputSchema: { type: "object" },
      execute: async ({ word }: { word: string }) => {
        const { ClineCore } = await import(import.meta.resolve("@cline/core"));
        return typeof ClineCore?.create === "function" ? word : undefined;
      },
    });
  },
};
`;

export interface ProbeHost {
  node: string;
  env: Environment;
}

interface Initialized {
  plugins?: { pluginId: string; contributions: { tools: { id: string }[] } }[];
  failures?: { message: string }[];
}

/**
 * Starts `bootstrap` as the extension's loader does, has it load a plugin, and calls that plugin's tool. Resolves to the
 * milliseconds that loading took. The extension's own bundle needs an editor, so it cannot be the one to ask.
 */
export async function probe(bootstrap: string, { node, env }: ProbeHost): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "crew-probe-"));
  const plugin = join(folder, "probe.ts");
  writeFileSync(plugin, PROBE_PLUGIN);
  const started = performance.now();
  const sandbox = startSandbox(node, bootstrap, { ...env, CLINE_DIR: folder, CLINE_DATA_DIR: folder });
  try {
    const { plugins, failures } = (await sandbox.call("initialize", { pluginPaths: [plugin] })) as Initialized;
    const loadMs = Math.round(performance.now() - started);
    const [loaded] = plugins ?? [];
    if (!loaded) throw new Error(`The probe plugin did not load: ${failures?.[0]?.message ?? "no cause was given"}`);
    const word = randomUUID();
    const call = { pluginId: loaded.pluginId, contributionId: loaded.contributions.tools[0]?.id, context: {} };
    if ((await sandbox.call("executeTool", { ...call, input: { word } })) !== word)
      throw new Error("The probe plugin loaded, but found no SDK to start subagents with.");
    return loadMs;
  } finally {
    await sandbox.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The milliseconds in which `bootstrap` starts and loads all of `entries`. The extension has one limit for all that. */
export async function timeLoading(bootstrap: string, entries: string[], { node, env }: ProbeHost): Promise<number> {
  const started = performance.now();
  const sandbox = startSandbox(node, bootstrap, env);
  try {
    const { failures } = (await sandbox.call("initialize", { pluginPaths: entries })) as Initialized;
    if (failures?.[0]) throw new Error(failures[0].message);
    return performance.now() - started;
  } finally {
    await sandbox.stop();
  }
}

function startSandbox(node: string, bootstrap: string, env: Environment) {
  const child = spawn(node, [bootstrap], { env, stdio: ["ignore", "ignore", "pipe", "ipc"], windowsHide: true });
  let stderr = "";
  child.stderr?.on("data", (data) => (stderr = (stderr + data).slice(-4000)));
  let timer: NodeJS.Timeout;
  const ended = new Promise<string>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, `gave no answer in ${PATIENCE_MS / 1000} s`);
    child.on("error", ({ message }) => resolve(`did not start: ${message}`));
    child.on("close", (code, signal) => {
      const cause = oneLine(/^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr, 400);
      resolve(`ended with ${signal ?? `code ${code}`}${cause && `: ${cause}`}`);
    });
  });
  return {
    call: (method: string, args: object) =>
      new Promise<unknown>((resolve, reject) => {
        const id = randomUUID();
        child.on("message", (reply: { id?: string; ok?: boolean; result?: unknown; error?: { message: string } }) => {
          if (reply?.id !== id) return;
          if (reply.ok) resolve(reply.result);
          else reject(new Error(`The probe plugin failed: ${reply.error?.message}`));
        });
        void ended.then((how) => reject(new Error(`The plugin runtime ${how}`)));
        // Where sending fails, the end of the process says why.
        child.send?.({ type: "call", id, method, args }, () => {});
      }),
    /** Windows cannot move files that a process still has open. */
    async stop() {
      child.kill("SIGKILL");
      await ended;
      clearTimeout(timer);
    },
  };
}
