import { constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { inspectLedger, NEWEST_FORMAT } from "../../app/inspect-ledger.ts";
import { messageOf } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { type DoctorCheck, error, info, ok, warning } from "../check.ts";
import { isAllowed } from "../programs.ts";
import { IS_NODE_NEW_ENOUGH } from "./programs.ts";

export const ledger: DoctorCheck = {
  subject: "Ledger",
  async run({ paths: { ledger: file } }) {
    let nearest = dirname(file);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    const locked = [nearest, file].find((path) => existsSync(path) && !isAllowed(path, constants.W_OK));
    if (locked)
      return [error("no run can be recorded", `You may not write to ${locked}.`, "Make it yours and writable.")];
    if (!existsSync(file)) return [ok("none yet; the first subagent makes it")];
    if (!IS_NODE_NEW_ENOUGH) return [info(`${file} was not opened, because this Node has no SQLite`)];
    try {
      const { format, runs } = await inspectLedger(file);
      if (format <= NEWEST_FORMAT) return [ok(`${file} is whole, with ${counted(runs, "run")}`)];
      const cause = `It has format ${format}, and this version reads up to ${NEWEST_FORMAT}.`;
      return [error(`${file} is from a newer cline-crew`, cause, "Upgrade cline-crew.")];
    } catch (fault) {
      const cause = messageOf(fault);
      if (/\blocked\b/.test(cause))
        return [
          warning(`${file} was not checked`, "Another process holds it locked.", "Try again when that has ended."),
        ];
      return [
        error(
          `${file} is damaged`,
          cause,
          "Move it away, with its -wal and -shm files, to start anew. Its runs go with it.",
        ),
      ];
    }
  },
};
