import { useState } from "preact/hooks";
import { attempt } from "../../system/attempt.ts";

/** Where storage is blocked, values last until the page is loaded again. */
const known = new Map<string, unknown>();

/** Reports that are opened from files may share one storage. */
const keyOf = (name: string) => `${location.pathname} ${name}`;

function recall<T>(name: string): T | undefined {
  if (known.has(name)) return known.get(name) as T;
  return attempt(() => JSON.parse(sessionStorage.getItem(keyOf(name)) ?? "null")) ?? undefined;
}

/** State that outlasts its component, and a reload of this tab. */
export function useRemembered<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => recall<T>(name) ?? initial);
  function remember(next: T) {
    known.set(name, next);
    attempt(() => sessionStorage.setItem(keyOf(name), JSON.stringify(next)));
    setValue(next);
  }
  return [value, remember];
}
