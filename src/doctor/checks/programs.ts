import { type Check, error, info, ok } from "../check.ts";
import { findProgram } from "../programs.ts";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
/** SQLite came without a flag in 22.13 and 23.4. */
export const IS_NODE_NEW_ENOUGH = major > 23 || (major === 23 && minor >= 4) || (major === 22 && minor >= 13);

export const node: Check = {
  subject: "Node",
  run: () => [
    IS_NODE_NEW_ENOUGH
      ? ok(process.version)
      : error(
          `${process.version} is too old`,
          "`crew run` and the other commands that read the ledger need node:sqlite. The file hooks, and plugins in the `cline` CLI, work without it.",
          "Install Node 22.13 or later.",
        ),
  ],
};

export const cline: Check = {
  subject: "Cline CLI",
  run({ env, cwd }) {
    const path = findProgram("cline", env, cwd);
    return [path ? ok(path) : info("not on the PATH; `npm install -g cline` installs it")];
  },
};
