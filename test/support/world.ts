import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { stringify } from "yaml";
import { createScratchHome, providerSettings, startScriptedModel } from "../../src/testing/index.ts";
import { COMPILE_CACHE, PUPPET } from "./host.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLINE = join(ROOT, "node_modules/cline/bin/cline");
const CREW = join(ROOT, "bin/crew.mjs");
export const STALL = { fault: "stall" };

export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 25 });
export const toolNames = (request) => request.tools.map(({ name }) => name);

function processesIn(home) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const read = (file) => readFileSync(`/proc/${Number(pid)}/${file}`, "utf8");
      if (!read("environ").split("\0").includes(`HOME=${home}`)) return [];
      return { pid: Number(pid), command: read("cmdline").replaceAll("\0", " ").trim() };
    } catch {
      return [];
    }
  });
}

/** Ends what a test left running in its scratch home, such as a hub, so that nothing writes there any more. */
export function endProcessesIn(home) {
  return until(() => {
    const left = processesIn(home);
    for (const { pid } of left) spawnSync("sh", ["-c", `kill -9 ${pid}`]);
    return left.length === 0;
  });
}

/**
 * A scratch home with the plugin installed, and a model that plays whatever parts a test gives it.
 * `options` are the test kit's: `provider`, `model`, `strict` and `promptCache`.
 */
export async function createWorld({ install = true, ...options } = {}) {
  const roles = new Map();
  const cues = new Map();
  const closers = [];

  function puppet(request) {
    const index = request.messages.findLastIndex(({ role, text }) => role === "user" && /cue-\d+\./.test(text));
    const cue = cues.get(request.messages[index]?.text.match(/cue-\d+\./)[0]);
    if (!cue || cue.done) return "Noted.";
    if (cue.calls === STALL) return STALL;
    if (!request.messages.slice(index).some(({ role }) => role === "tool")) return { calls: cue.calls };
    cue.done = true;
    cue.resolve(request.results.slice(-cue.calls.length).map(({ value }) => value));
    return "Done.";
  }

  const model = await startScriptedModel(
    (request) => {
      if (request.system.startsWith(PUPPET)) return puppet(request);
      const role = roles.get(
        request.prompts
          .join()
          .match(/role-\d+\./g)
          ?.at(-1),
      );
      role.requests.push(request);
      const step = role.steps[Math.min(role.requests.length, role.steps.length) - 1];
      return typeof step === "function" ? step(request) : step;
    },
    { ...(options.provider && { strict: true }), ...options },
  );
  const scratch = await createScratchHome(model.origin, options);

  /** `output` has both streams. The promise also carries the running process, as `child`. */
  function exec(command, args, { env = {}, cwd = scratch.workspace } = {}) {
    const child = spawn(command, args, { cwd, env: { ...scratch.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
    let [output, stdout] = ["", ""];
    child.stdout.on("data", (data) => (stdout += data));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    const ended = once(child, "close").then(([code]) =>
      Object.defineProperty({ code, output }, "stdout", { value: stdout }),
    );
    return Object.assign(ended, { child });
  }

  const world = {
    ...scratch,
    model,
    exec,
    crewBin: CREW,
    ledgerFile: join(scratch.dataDir, "plugins/subagents/ledger.db"),
    cline: (args, options) => exec(process.execPath, [CLINE, ...args], options),
    crew: (args, { env, ...options } = {}) =>
      exec(process.execPath, [CREW, ...args], { ...options, env: { NODE_COMPILE_CACHE: COMPILE_CACHE, ...env } }),
    workflow: (name, fields) =>
      scratch.write(join(scratch.dataDir, `settings/workflows/${name}.crew.yaml`), stringify(fields)),
    read: (path) => readFileSync(join(scratch.workspace, path), "utf8"),
    settings: (values) => scratch.write(join(scratch.dataDir, "settings/crew.yaml"), stringify(values)),
    preset: (name, fields) =>
      scratch.write(
        join(scratch.dataDir, `settings/agents/${name}.md`),
        `---\n${stringify(fields)}---\nYou are ${name}.`,
      ),
    /** Sets up several providers, as `{ provider: model }`. A model may be undefined. The first is the default. */
    useProviders: (models) =>
      scratch.setProviders(
        Object.fromEntries(Object.entries(models).map(([id, name]) => [id, providerSettings(model.origin, id, name)])),
      ),
    onClose: (close) => closers.push(close),

    /** A part for one agent: a reply, or a function of the request, for each request in turn. The last one repeats. */
    role(...steps) {
      const role = { task: `Play role-${roles.size}.`, steps, requests: [] };
      roles.set(`role-${roles.size}.`, role);
      return Object.assign(role, { lastResult: () => role.requests.at(-1).results.at(-1) });
    },

    cue(calls) {
      const cue = `cue-${cues.size}.`;
      return { cue, results: new Promise((resolve) => cues.set(cue, { calls, resolve })) };
    },

    query(sql, ...values) {
      const db = new DatabaseSync(world.ledgerFile, { timeout: 5000 });
      try {
        return db.prepare(sql).all(...values);
      } finally {
        db.close();
      }
    },

    /** The command lines of the live processes that were started in this home. */
    processes: () => processesIn(scratch.home).map(({ command }) => command),

    async close() {
      for (const close of closers.reverse()) await close();
      await endProcessesIn(scratch.home);
      await model.close();
      scratch.remove();
    },
  };
  if (install) await world.crew(["install"]);
  return world;
}

/** A reply that is held back until the test lets it go. */
export function gate(reply) {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(() => promise, { open: () => resolve(reply) });
}

/** A step that calls a tool with different input each time, so that it never counts as a repeat. */
export const busywork =
  (extra = {}) =>
  (request) => ({
    text: `Step ${request.turn + 1} done.`,
    calls: [{ tool: "list_skills", input: { query: `q${request.turn}` } }],
    ...extra,
  });
