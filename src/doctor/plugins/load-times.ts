import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine } from "../../text/clip.ts";
import { findPluginNode } from "../../vscode/advice.ts";
import { BOOTSTRAP } from "../../vscode/inspect.ts";
import { timeLoading } from "../../vscode/probe.ts";
import { type DoctorContext, info, type Observation, ok, warning } from "../check.ts";
import { loadBudgetMs } from "../probe/probe.ts";
import { findProgram } from "../programs.ts";
import { seconds } from "../wording.ts";

const PATIENCE_MS = 60_000;
/** With these, Cline's binary runs a script as Bun would, and takes nothing from the working folder. */
const AS_BUN = [
  "--no-env-file",
  "--no-install",
  `--config=${process.platform === "win32" ? "NUL" : "/dev/null"}`,
  "-e",
];
const TIME_IN_WORKERS = `
const [sdk, pluginPaths] = JSON.parse(Bun.env.CREW_TIMED);
const registry = new (await import(sdk)).PluginRegistry();
const started = performance.now();
const { failures } = await registry.loadForSession({ pluginPaths, cwd: process.cwd(), setupContext: {} });
console.log("\\n" + JSON.stringify({ ms: performance.now() - started, fault: failures[0]?.message }));
process.exit(0);`;

/** Times `entries` together, as each kind of host loads them, against that host's own limit. */
export async function loadTimes(entries: string[], { env, cwd, scratch }: DoctorContext): Promise<Observation[]> {
  const place = { HOME: scratch, USERPROFILE: scratch, CLINE_DIR: scratch, CLINE_DATA_DIR: scratch };
  // The limit is lifted, so that a load which would miss it still has a time.
  const timed = { ...env, ...place, JITI_FS_CACHE: "false", CLINE_PLUGIN_IMPORT_TIMEOUT_MS: String(PATIENCE_MS) };
  const sdk = import.meta.resolve("@cline/core");
  const cline = findProgram("cline", env, cwd);
  const node = (await findPluginNode(env)).command;
  const bootstrap = fileURLToPath(new URL(`plugin-runtime/${BOOTSTRAP}`, sdk));

  const inCli =
    cline &&
    (await report("the `cline` CLI", loadBudgetMs({ ...env, CLINE_PLUGIN_MODE: "worker" }), () =>
      timeUnderBun(cline, [sdk, entries], timed, scratch),
    ));
  const inOneProcess = await report(
    "the editor extension, and with CLINE_PLUGIN_MODE=sandbox",
    loadBudgetMs({ ...env, CLINE_PLUGIN_MODE: "sandbox" }),
    () => timeLoading(bootstrap, entries, { node, env: timed }),
  );
  return [...(inCli ? [inCli] : []), inOneProcess];
}

async function timeUnderBun(cline: string, job: unknown, env: Environment, cwd: string): Promise<number> {
  const { stdout } = await promisify(execFile)(cline, [...AS_BUN, TIME_IN_WORKERS], {
    cwd,
    env: { ...env, BUN_BE_BUN: "1", CREW_TIMED: JSON.stringify(job) },
    timeout: 2 * PATIENCE_MS,
  });
  const { ms, fault } = JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
  if (fault) throw new Error(fault);
  return ms;
}

async function report(host: string, limitMs: number, measure: () => Promise<number>): Promise<Observation> {
  try {
    const ms = Math.round(await measure());
    const summary = `${seconds(ms)} of ${seconds(limitMs)} in ${host}`;
    if (ms <= limitMs / 2) return ok(summary);
    return warning(
      `${ms > limitMs ? "over" : "near"} the limit: ${summary}`,
      "Cline drops plugins that load too slowly, without a word, and then runs without the guard.",
      "Run `crew hooks install`, whose guard does not depend on a plugin. Remove slow plugins, or raise CLINE_PLUGIN_IMPORT_TIMEOUT_MS.",
    );
  } catch (error) {
    return info(`not measured in ${host}: ${oneLine(messageOf(error).replace(TIME_IN_WORKERS, "…"), 300)}`);
  }
}
