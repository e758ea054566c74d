import { isBuiltin } from "node:module";
import { type DoctorCheck, error, info, ok } from "../check.ts";
import { findProgram } from "../programs.ts";

export const IS_NODE_NEW_ENOUGH = isBuiltin("node:sqlite");

export const node: DoctorCheck = {
  subject: "Node",
  run: () => [
    IS_NODE_NEW_ENOUGH
      ? ok(process.version)
      : error(
          `${process.version} has no SQLite`,
          "`crew run` and the other commands that read the ledger need node:sqlite. The file hooks, and plugins in the `cline` CLI, work without it.",
          "Install Node 22.13 or later.",
        ),
  ],
};

export const cline: DoctorCheck = {
  subject: "Cline CLI",
  run({ env, cwd }) {
    const path = findProgram("cline", env, cwd);
    return [path ? ok(path) : info("not on the PATH; `npm install -g cline` installs it")];
  },
};
