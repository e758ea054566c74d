import { join } from "node:path";
import { Worker, type WorkerOptions } from "node:worker_threads";
import { PACKAGE_ROOT } from "../files/package.ts";

export function startSessionsThread(options: WorkerOptions): Worker {
  // A thread inherits Node's flags, and cannot load a file under this one, which an inline script may have.
  const execArgv = process.execArgv.some((flag) => flag.startsWith("--input-type")) ? [] : undefined;
  return new Worker(join(PACKAGE_ROOT, "dist", "sessions.mjs"), { ...options, ...(execArgv && { execArgv }) });
}
