import type { Paths } from "../cline/files/paths.ts";
import { Ledger } from "../ledger/ledger.ts";

/** Opens the ledger for one command, with no dead process's run shown as active. */
export async function withLedger<T>(paths: Paths, work: (ledger: Ledger) => T): Promise<Awaited<T>> {
  const ledger = new Ledger(paths);
  try {
    ledger.recover();
    return await work(ledger);
  } finally {
    ledger.close();
  }
}
