/** Where a value goes, in a check's text. */
export const SLOT = "\0";

const WORD = /(?:'[^']*'|"[^"]*"|[^\s'";|&(){}<>,])+/g;
const PIECE = /'(?:[^']|'')*'|"(?:[^"]|"")*"|[^'"]+/g;
const RUNS_CODE = String.raw`\.|iex|icm|invoke-(expression|command)|cmd|powershell|pwsh|start(-process)?|saps`;
/** What would run a value as code, or make PowerShell read the quotes otherwise than `WORD` does. */
const UNREADABLE = new RegExp(
  String.raw`(?<=(^|[;|&({])\s*)(${RUNS_CODE})(\.exe)?(?![\w./\\-])|--%|\$\(|@['"]|[\x60#\u2018-\u201e]`,
  "im",
);
/** Windows PowerShell hands these to a program unescaped, and a .cmd file, such as npm's, reads its arguments again. */
const UNSAFE = /["%&|<>^!\r\n]|\s.*\\$|^$/s;

const escaped = (text: string) => text.replace(/[`$"\u201c-\u201e]/g, "`$&");

export const isSafeOnWindows = (value: string) => !UNSAFE.test(value);

/**
 * The check for PowerShell, with `values` in its slots. PowerShell does not join quoted and bare text into one word as
 * bash does, so each word that holds a value becomes one string.
 */
export function forPowerShell(text: string, values: readonly { name: string; value: string }[]) {
  const fault = values.length > 0 && UNREADABLE.exec(text)?.[0].trim();
  if (fault)
    throw new Error(
      `On Windows a command with ${fault} cannot take a value. Scripts can read $env:CREW_INPUT and $env:CREW_ITEM.`,
    );
  const asString = (piece: string) => {
    if (piece.startsWith("'")) return escaped(piece.slice(1, -1).replaceAll("''", "'"));
    return piece.startsWith('"') ? piece.slice(1, -1) : piece;
  };
  const [first, ...rest] = text
    .replace(WORD, (word) => (word.includes(SLOT) ? `"${word.replace(PIECE, asString)}"` : word))
    .split(SLOT);
  const filled = (fill: (slot: (typeof values)[number]) => string) =>
    first + values.map((slot, at) => fill(slot) + rest[at]).join("");
  return { command: filled(({ name }) => `\${env:${name}}`), shown: filled(({ value }) => escaped(value)) };
}
