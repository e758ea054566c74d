export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether a file system error says that nothing is at the path. */
export function isMissing(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  return code === "ENOENT" || code === "ENOTDIR";
}

/** A request that lacks a part, or has parts that do not go together. */
export class UsageError extends Error {}

/** Work that cannot begin, because its budget is spent. */
export class SpentError extends Error {}
