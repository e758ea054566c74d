import { printable } from "../../text/clip.ts";

export interface PatchedFile {
  name: string;
  /** Its hunks, and those lines of its header that tell a person something. */
  body: string;
  size: string;
}

const MOVE = /^(rename|copy) (from|to) /;
const PLUMBING = /^(index |similarity index |--- |\+\+\+ |rename (from|to) )/;
const ESCAPES: Record<string, string> = { '"': '"', "\\": "\\" };

/** The files of a git patch. */
export function filesIn(patch: string): PatchedFile[] {
  // Only a newline ends a line of a patch. A multiline `^` would also take U+2028 for one.
  const parts = `\n${patch}`.split("\ndiff --git ").slice(1);
  return parts.map((part) => {
    const [names = "", ...lines] = part
      .replace(/\nGIT binary patch\n.*/s, "\nA binary file.")
      .replace(/\n$/, "")
      .split("\n");
    const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
    const hunks = firstHunk < 0 ? [] : lines.slice(firstHunk);
    const header = lines.slice(0, lines.length - hunks.length);
    const moved = header.flatMap((line) => (MOVE.test(line) ? unquoted(line.replace(MOVE, "")) : []));
    const count = (mark: string) => hunks.filter((line) => line.startsWith(mark)).length;
    return {
      // Unless it has moved, the line holds its name twice.
      name: moved.join(" → ") || unquoted(names.slice(0, (names.length - 1) / 2)).slice("a/".length),
      body: [...header.filter((line) => !PLUMBING.test(line)), ...hunks].join("\n") || "Only its name has changed.",
      size: `+${count("+")} −${count("-")}`,
    };
  });
}

/** Git quotes an unusual name as C does, with its bytes in octal. Control characters stay as escapes. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replace(/(?:\\[23][0-7]{2})+|\\(.)/g, (sequence, letter?: string) => {
    if (letter) return ESCAPES[letter] ?? sequence;
    const bytes = sequence.slice(1).split("\\");
    return printable(new TextDecoder().decode(Uint8Array.from(bytes, (octal) => Number.parseInt(octal, 8))));
  });
}
