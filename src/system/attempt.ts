/** What `work` returns. Nothing where it throws. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Nothing where `text` is no JSON. */
export function parseJson<T = unknown>(text: string): T | undefined {
  return attempt(() => JSON.parse(text));
}
