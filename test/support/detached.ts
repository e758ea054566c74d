import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { isHostAlive } from "../../src/ledger/host-lock.ts";
import { attempt } from "../../src/system/attempt.ts";
import { until } from "./world.ts";

const ENDINGS = ["completed", "failed", "stopped", "limit_reached", "interrupted"];

/** Runs `crew run --detach`, and resolves to the id that it prints. */
export async function detach(world, args) {
  const { code, output, stdout } = await world.crew(["run", "--detach", ...args]);
  expect(code, output).toBe(0);
  expect(stdout).toMatch(/^crew_\w+\n$/);
  return stdout.trim();
}

/** The run as `crew status --json` gives it. */
export async function stateOf(world, id) {
  return JSON.parse((await world.crew(["status", "--json"])).stdout).runs.find((run) => run.id === id);
}

export function endingsOf(world, id) {
  const events = world.query("SELECT type FROM events WHERE run_id = ? ORDER BY id", id);
  return events.map(({ type }) => type).filter((type) => ENDINGS.includes(type));
}

/** The fields of /proc/PID/stat from the state on. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  } catch {
    return ["Z"];
  }
}

const childrenOf = (pid) => readdirSync("/proc").filter((other) => statOf(other)[1] === String(pid));
const isKeeper = (pid) =>
  attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("detached.mjs\0keeper\0"));

/** The parent of a host, which is its keeper unless that has died. */
export function keeperOf(pid) {
  const parent = Number(statOf(pid)[1]);
  expect(isKeeper(parent)).toBe(true);
  return parent;
}

/** An orphan's parent is process 1, and 0 and below name whole groups, so these are refused. */
export async function kill(pid) {
  if (!Number.isInteger(pid) || pid <= 1 || pid === process.pid) throw new Error(`${pid} is no process of a run.`);
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
  await until(() => statOf(pid)[0] === "Z");
}

/** Kills a host's first keeper, and waits until another holds its lock. */
export async function killKeeper(world, pid) {
  const [{ host }] = world.query("SELECT host FROM runs WHERE host LIKE ?", `%+%.${pid}`);
  await kill(keeperOf(pid));
  // The dead one's last thread may hold the lock for a moment longer.
  await until(() => childrenOf(pid).some(isKeeper));
  await until(() => isHostAlive(resolvePaths(world.env).hosts, host.split("+")[0]));
}

/** As a reboot does, which leaves neither the time to start the other. */
export async function killBoth(pid) {
  const keeper = keeperOf(pid);
  process.kill(pid, "SIGSTOP");
  await kill(keeper);
  await kill(pid);
}

/** Waits until the world has no process left, or none that fits `pattern`. */
export const untilIdle = (world, pattern = /./) => until(() => !world.processes().some((it) => pattern.test(it)));
