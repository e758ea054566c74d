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

/** A request that lacks a part, or has parts that do not go together. */
export class UsageError extends Error {}

/** Work that cannot begin, because its budget is spent. */
export class SpentError extends Error {}
