/** `text` on one line, shortened to `max` characters. */
export function oneLine(text: string, max: number): string {
  return clip(
    text
      .slice(0, max * 4)
      .replace(/\s+/g, " ")
      .trim(),
    max,
  );
}

export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).toWellFormed()}…`;
}

/** Shows control and direction characters as escapes, so that text cannot drive or disguise itself in a terminal. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
