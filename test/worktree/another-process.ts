import { execFile } from "node:child_process";
import { join } from "node:path";

export const WRITES = ["renameSync", "unlinkSync", "truncateSync", "rmSync"];

/** Resolves to "killed", or to what the method returned. */
export function inAnotherProcess(env, order) {
  const args = ["--experimental-strip-types", join(import.meta.dirname, "act.js"), JSON.stringify(order)];
  return new Promise((resolve, reject) =>
    execFile(process.execPath, args, { env }, (error, output) => {
      if (error?.signal === "SIGKILL") resolve("killed");
      else if (error) reject(error);
      else resolve(JSON.parse(output));
    }),
  );
}
