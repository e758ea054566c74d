import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { messageOf } from "../system/errors.ts";

/** The commands that only print, and might do so for ever. */
const ENDLESS = ["watch", "log"];

/**
 * Deals with output that cannot be written. A reader such as head may leave early, which is no fault, and a command
 * with work to do goes on without it. Output that is lost in any other way, as on a full disk, fails the command.
 */
export function handleOutputFaults(commandName: () => string | undefined): void {
  const { stdout, stderr } = process;
  let lost: unknown;
  function onFault(error: unknown): void {
    if (!/^(EPIPE|ECONNRESET)$/.test((error as NodeJS.ErrnoException).code ?? "")) lost ??= error;
    if (ENDLESS.includes(commandName() ?? "")) process.exit();
  }
  // A limit on the size of files is to fail the write. A library would pass its signal on, which kills.
  process.on("SIGXFSZ", () => {});
  stderr.on("error", () => {});
  stdout.on("error", onFault);
  // Node takes a write to a file for whole when the disk had room for only a part of it.
  if (!((stdout as object) instanceof Socket))
    stdout._write = (chunk, _encoding, done) => {
      try {
        if (!lost) writeFileSync(stdout.fd, chunk);
      } catch (error) {
        onFault(error);
      }
      done();
    };
  process.on("exit", (code) => {
    if (!lost) return;
    console.error(`crew: The output is incomplete, because it could not be written: ${messageOf(lost)}`);
    process.exitCode = code || 1;
  });
}
