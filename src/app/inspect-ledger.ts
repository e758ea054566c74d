import { existsSync } from "node:fs";
import { MIGRATIONS } from "../ledger/migrations.ts";

export const NEWEST_FORMAT = MIGRATIONS.length;

/** Not through `Ledger`, which would migrate the file and mark runs. */
export async function inspectLedger(file: string): Promise<{ format: number; runs: number }> {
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
    const isKnown = format > 0 && format <= NEWEST_FORMAT;
    return { format, runs: isKnown ? Number(first("SELECT count(*) FROM runs")) : 0 };
  } finally {
    database.close();
  }
}
