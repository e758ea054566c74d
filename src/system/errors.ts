export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a file system error says that nothing is at the path. */
export function isMissing(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  return code === "ENOENT" || code === "ENOTDIR";
}

const SQLITE_BUSY = 5;

/** SQLite's primary result code; the higher bits refine it. */
export function resultCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff;
}

/** Whether SQLite met another connection's lock. */
export function isBusy(error: unknown): boolean {
  return resultCode(error) === SQLITE_BUSY;
}

const SQLITE_FULL = 13;
/** What SQLite makes of a quota or a size limit, and of no room for its index of the log. */
const SQLITE_IOERR_WRITE = 778;
const SQLITE_IOERR_SHMSIZE = 4874;

/** Whether SQLite found no room to write. */
export function isFull(error: unknown): boolean {
  return [SQLITE_FULL, SQLITE_IOERR_WRITE, SQLITE_IOERR_SHMSIZE].includes((error as { errcode?: number }).errcode ?? 0);
}

/** The ledger takes no writes for now, because its disk is full or a suspended process holds it. */
export class UnwritableError extends Error {}

/** A request that lacks a part, or has parts that do not go together. */
export class UsageError extends Error {}

/** Work that cannot begin, because its budget is spent. */
export class SpentError extends Error {}
