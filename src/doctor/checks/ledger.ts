import { constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { MIGRATIONS } from "../../ledger/migrations.ts";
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
      const { format, runs } = await inspect(file);
      if (format <= MIGRATIONS.length) return [ok(`${file} is whole, with ${counted(runs, "run")}`)];
      const cause = `It has format ${format}, and this version reads up to ${MIGRATIONS.length}.`;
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

/** Not through `Ledger`, which would migrate the file and mark runs. */
async function inspect(file: string): Promise<{ format: number; runs: number }> {
  const { DatabaseSync } = await import("node:sqlite");
  // A read-only connection leaves new side files behind, and any other one folds existing ones in.
  const database = new DatabaseSync(file, { readOnly: existsSync(`${file}-wal`) });
  const first = (sql: string) => Object.values(database.prepare(sql).get() ?? {})[0];
  try {
    database.exec("PRAGMA busy_timeout = 2000; PRAGMA query_only = ON");
    const verdict = first("PRAGMA quick_check(1)");
    if (verdict !== "ok") throw new Error(String(verdict));
    const format = Number(first("PRAGMA user_version"));
    if (format === 0 && first("SELECT count(*) FROM sqlite_master")) throw new Error("It is some other database.");
    const isKnown = format > 0 && format <= MIGRATIONS.length;
    return { format, runs: isKnown ? Number(first("SELECT count(*) FROM runs")) : 0 };
  } finally {
    database.close();
  }
}
