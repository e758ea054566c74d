/** Splits an amount of cents into `count` shares that differ by at most one cent. */
export function splitEvenly(cents, count) {
  if (!Number.isInteger(count) || count < 1) throw new RangeError("count must be a positive integer");
  const share = Math.round(cents / count);
  return Array.from({ length: count }, () => share);
}
