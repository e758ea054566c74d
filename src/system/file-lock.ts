import { DatabaseSync } from "node:sqlite";

/** Locks `file` until the result is closed, or its process or worker is killed. Throws where another holds it. */
export function lockFile(file: string): DatabaseSync {
  const sqlite = new DatabaseSync(file);
  try {
    sqlite.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}
