import { oneLine } from "../text/clip.ts";

const SHOWN_NAMES = 16;

/** A list that stays short, however many names there are. */
export function some(names: readonly string[]): string {
  const shown = names
    .slice(0, SHOWN_NAMES)
    .map((name) => oneLine(name, 200))
    .join(", ");
  return names.length > SHOWN_NAMES ? `${shown} and ${names.length - SHOWN_NAMES} more` : shown;
}

export const seconds = (ms: number) => (ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(1))} s`);
