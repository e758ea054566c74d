import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ModelRequest } from "./model-request.ts";
import type { ProviderChoice } from "./providers.ts";
import { createScratchHome, type ScratchHome } from "./scratch-home.ts";
import { type Script, type ScriptedModelOptions, startScriptedModel } from "./scripted-model.ts";

const IS_WINDOWS = process.platform === "win32";
/** These leave a hub running. */
const HUB_MODES = ["--act", "--plan", "--zen"];

export interface TestClineOptions extends ProviderChoice, ScriptedModelOptions {
  /** Plugin folders or single files. Each is copied into the scratch home. */
  plugins?: (string | URL)[];
  script: Script;
  /** The `cline` program. Absent: the one on the PATH. */
  command?: string;
}

export interface RunOptions {
  /** Flags for `cline`, such as `--act`. */
  args?: string[];
  /** Added to the scratch home's environment. */
  env?: Record<string, string>;
  /** Absent: a minute. */
  timeoutMs?: number;
}

export interface ClineRun {
  code: number | null;
  /** Both streams. */
  output: string;
  /** What the model was sent during this run. */
  requests: ModelRequest[];
}

export interface TestCline extends Omit<ScratchHome, "remove"> {
  /** Runs `cline PROMPT` in the workspace to its end. Rejects if it cannot start or runs out of time. */
  run(prompt: string, options?: RunOptions): Promise<ClineRun>;
  /** Cline's log file, which is where `ctx.logger` writes. */
  log(): string;
  /** Stops Cline and the model, and removes the scratch home. */
  close(): Promise<void>;
}

/** The real Cline CLI in a scratch home, with `plugins` installed and `script` for its model. */
export async function createTestCline({
  plugins = [],
  script,
  command = "cline",
  ...options
}: TestClineOptions): Promise<TestCline> {
  const sources = plugins.map((plugin) => resolve(typeof plugin === "string" ? plugin : fileURLToPath(plugin)));
  for (const source of sources) if (!existsSync(source)) throw new Error(`There is no plugin at ${source}.`);
  const model = await startScriptedModel(script, options);
  const { remove, ...scratch } = await createScratchHome(model.origin, options).catch(async (error) => {
    await model.close();
    throw error;
  });
  for (const [index, source] of sources.entries())
    install(source, join(scratch.home, ".cline", "plugins", String(index), basename(source)));
  const running = new Set<ChildProcess>();
  let mayHaveHub = false;

  async function exec(args: string[], { env, timeoutMs = 60_000 }: RunOptions): Promise<Omit<ClineRun, "requests">> {
    const child = spawn(command, args, {
      cwd: scratch.workspace,
      env: { ...scratch.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      detached: !IS_WINDOWS,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (it) => (output += it));
    running.add(child);
    try {
      const [code] = await once(child, "close", { signal: AbortSignal.timeout(timeoutMs) });
      return { code, output };
    } catch (error) {
      end(child);
      throw new Error(
        child.pid
          ? `Cline did not finish in ${timeoutMs} ms. It printed:\n${output}`
          : `"${command}" could not be started. Install it with \`npm install -g cline\`, or give its path as \`command\`.`,
        { cause: error },
      );
    } finally {
      running.delete(child);
    }
  }

  return {
    ...scratch,
    async run(prompt, { args = [], ...options } = {}) {
      const before = model.requests.length;
      mayHaveHub ||= args.some((flag) => HUB_MODES.includes(flag));
      // Cline takes a single word for the name of a command.
      if (!/\s/.test(prompt.trim())) throw new Error(`Cline needs a prompt of two words or more, not "${prompt}".`);
      return { ...(await exec([...args, "--", prompt], options)), requests: model.requests.slice(before) };
    },
    log() {
      const file = join(scratch.dataDir, "logs", "cline.log");
      return existsSync(file) ? readFileSync(file, "utf8") : "";
    },
    async close() {
      try {
        running.forEach(end);
        if (mayHaveHub) await exec(["hub", "stop"], {});
      } finally {
        await model.close();
        remove();
      }
    },
  };
}

/** Leaves what `cline plugin install` would, without the network: the plugin's packages are links, less `@cline/*`. */
function install(source: string, target: string): void {
  const filter = (path: string) => path === source || ![".git", "node_modules"].includes(basename(path));
  cpSync(source, target, { recursive: true, dereference: true, filter });
  const packages = join(source, "node_modules");
  if (!existsSync(packages)) return;
  mkdirSync(join(target, "node_modules"));
  for (const name of readdirSync(packages).filter((name) => name !== "@cline" && !name.startsWith(".")))
    symlinkSync(join(packages, name), join(target, "node_modules", name), "junction");
}

function end({ pid }: ChildProcess): void {
  try {
    // The `cline` command is a wrapper around the real program.
    if (pid) process.kill(IS_WINDOWS ? pid : -pid, "SIGKILL");
  } catch {
    // It has just ended by itself.
  }
}
