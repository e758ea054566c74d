import { hostname } from "node:os";
import { runWorker } from "../../app/worker.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { oneLine } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";
import { noteSignal } from "../signals.ts";
import { say, warn } from "../terminal.ts";

export function workerCommand(paths: Paths, { slots, name }: { slots: number; name?: string }): Promise<void> {
  const closing = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.on(signal, () => {
      if (closing.signal.aborted) process.exit(noteSignal(signal));
      say("Handing the jobs back. Press Ctrl-C again to leave at once.");
      closing.abort();
    });
  return runWorker(
    { paths, env: process.env, log: warn },
    {
      name: oneLine(plain(name ?? `${hostname()}:${process.pid}`), 60),
      slots,
      closing: closing.signal,
      say: (line) => say(plain(line)),
    },
  );
}
