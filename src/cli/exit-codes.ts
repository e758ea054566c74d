import { SpentError, UsageError } from "../system/errors.ts";

export const WRONG_USAGE = 2;
export const LIMIT_REACHED = 3;

export function exitCodeOf(error: unknown): number {
  if (error instanceof UsageError) return WRONG_USAGE;
  return error instanceof SpentError ? LIMIT_REACHED : 1;
}
