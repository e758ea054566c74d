// A real Temporal server on loopback, for the tests and the benchmark.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { locked } from "../src/worktree/lock.ts";
import { inCheckout } from "./processes.ts";

const CACHE = inCheckout("node_modules/.cache/temporal");
const works = (program: string) => spawnSync(program, ["--version"]).status === 0;

/** From the PATH, else from conda-forge, else by the SDK's own download. */
async function findTemporal(): Promise<string> {
  if (works("temporal")) return "temporal";
  const [conda, downloads] = [join(CACHE, "conda"), join(CACHE, "downloads")];
  mkdirSync(downloads, { recursive: true });
  const cached = () =>
    [join(conda, "bin/temporal"), ...readdirSync(downloads).map((it) => join(downloads, it))].find(works);
  return locked(join(CACHE, "lock"), async () => {
    if (!cached())
      spawnSync("micromamba", [
        "create",
        "-qy",
        "-p",
        conda,
        "--override-channels",
        "-c",
        "conda-forge",
        "temporalio-cli",
      ]);
    if (!cached()) {
      const { TestWorkflowEnvironment } = await import("@temporalio/testing");
      const executable = { type: "cached-download", downloadDir: downloads } as const;
      await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();
    }
    const found = cached();
    if (!found) throw new Error("Temporal could not be fetched. Put its `temporal` command on the PATH.");
    return found;
  });
}

export interface TemporalServer {
  address: string;
  port: number;
  /** Runs the `temporal` command against it. */
  command(...args: string[]): string;
  /** With the data that it had. */
  start(): Promise<void>;
  kill(): Promise<void>;
}

/** It keeps its data in `folder`. */
export async function startTemporal(folder: string): Promise<TemporalServer> {
  const [program, port] = await Promise.all([findTemporal(), getPort({ host: "127.0.0.1" })]);
  const [address, env] = [`127.0.0.1:${port}`, { PATH: process.env.PATH, HOME: folder }];
  const ask = (...args: string[]) =>
    spawnSync(program, [...args, "--address", address], { env, encoding: "utf8", maxBuffer: 1 << 26 });
  let child: ChildProcess | undefined;
  const server: TemporalServer = {
    address,
    port,
    command: (...args) => ask(...args).stdout,
    async start() {
      const flags = [
        "--headless",
        "--ip",
        "127.0.0.1",
        "--port",
        String(port),
        "--db-filename",
        join(folder, "temporal.db"),
      ];
      child = spawn(program, ["server", "start-dev", ...flags, "--log-level", "never"], {
        env,
        stdio: ["ignore", "pipe", "inherit"],
      });
      // It prints its address once it is ready.
      await Promise.race([once(child.stdout as NodeJS.ReadableStream, "data"), once(child, "exit")]);
      if (child.exitCode !== null) throw new Error(`Temporal exited with ${child.exitCode}.`);
    },
    async kill() {
      if (child?.kill("SIGKILL")) await once(child, "exit");
    },
  };
  await server.start();
  return server;
}
