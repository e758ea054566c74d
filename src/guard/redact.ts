const LONGEST_TEXT = 8_000;
const HIDDEN = "[redacted]";
const VALUE = String.raw`(?:\\?"[^"]*"?|'[^']*'?|[^\s"'&;]+)`;
/** A count, as in `maxTokens: 500`, is no secret. */
const TOKEN = String.raw`token(?!s\\?["']?\s?[=:]\s?\d{1,12}\b)`;
const SENSITIVE = `(?:secret|${TOKEN}|passw(?:or)?d|pwd|passphrase|(?:api|access|private)[_-]?key|_key|_pass|credentials?)`;
/** A shorter value would be found in ordinary words. */
const SHORTEST_KNOWN = 8;

/** In each, the first group is what introduces the secret. None scans far and then fails, so each takes linear time. */
const SECRETS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)[\s\S]*?(?=-----END |$)/g,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)/g,
  /((?:authorization|cookie):\s*(?:bearer |basic |token )?|\bbearer )[^"'\n]+/gi,
  new RegExp(String.raw`(${SENSITIVE}\w{0,20}\\?["']?\s{0,20}[=:]\s? {0,20})${VALUE}`, "gi"),
  new RegExp(String.raw`(--[\w-]{0,20}${SENSITIVE}\s+|\bsshpass -p ?|\baws_secret_access_key )${VALUE}`, "gi"),
  new RegExp(
    String.raw`(\b(?:mysql\w*|mariadb)\b[^\n|;]{0,200}? -p|\b(?:redis-cli[^\n|;]{0,200}? -a|login[^\n|;]{0,200}? -p) )${VALUE}`,
    "g",
  ),
  /((?:\s-u|--user)[ =]?["']?[^\s:]{1,100}:)[^\s"']+/g,
  /()\b(?:(?:sk|pk|rk)[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w+|glpat-[\w-]+|xox\w-[\w-]+|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|npm_\w{30,}|hf_\w{30,}|eyJ[\w-]{10}[\w.-]+)/g,
];

/** The start of `text`, with what looks like a credential hidden. */
export function redact(text: string): string {
  return redactWhole(text.slice(0, LONGEST_TEXT));
}

/** All of `text`, with the `known` secrets and what looks like a credential hidden. */
export function redactWhole(text: string, known: readonly string[] = []): string {
  return SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${HIDDEN}`), known.reduce(without, text));
}

/** Also where a summary cut the secret short with an ellipsis. */
function without(text: string, secret: string): string {
  const start = secret.slice(0, SHORTEST_KNOWN);
  if (!text.includes(start)) return text;
  const pieces = text.replaceAll(secret, HIDDEN).split("…");
  const hideEnd = (piece: string) => {
    let at = piece.indexOf(start, piece.length - secret.length);
    while (at >= 0 && !secret.startsWith(piece.slice(at))) at = piece.indexOf(start, at + 1);
    return at < 0 ? piece : piece.slice(0, at) + HIDDEN;
  };
  return pieces.map(hideEnd).join("…");
}

const SECRET_NAME = new RegExp(`${SENSITIVE}|^headers$`, "i");

/** The values that settings or an environment hold under a telling name, as they are and as JSON writes them. */
export function secretsIn(settings: unknown): string[] {
  function found(value: unknown, isSecret: boolean): string[] {
    if (typeof value === "string") return isSecret ? [value.trim().replace(/^(bearer|basic) /i, "")] : [];
    return Object.entries(value ?? {}).flatMap(([name, inner]) =>
      /^(OLD)?PWD$|^tokenSource$/.test(name) ? [] : found(inner, isSecret || SECRET_NAME.test(name)),
    );
  }
  const secrets = found(settings, false).filter(({ length }) => length >= SHORTEST_KNOWN);
  const spellings = new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]));
  // One secret may hold another.
  return [...spellings].sort((a, b) => b.length - a.length);
}
