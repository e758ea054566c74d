const LONGEST_TEXT = 8_000;
const HIDDEN = "[redacted]";
const VALUE = String.raw`(?:\\?"[^"]*"?|'[^']*'?|[^\s"'&;]+)`;
const SENSITIVE =
  "(?:secret|token|passw(?:or)?d|pwd|passphrase|(?:api|access|private)[_-]?key|_key|_pass|credentials?)";

/** In each, the first group is what introduces the secret. */
const SECRETS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)[\s\S]*/g,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)/g,
  /((?:authorization|cookie):\s*(?:bearer |basic |token )?|\bbearer )[^"'\n]+/gi,
  new RegExp(String.raw`(${SENSITIVE}\w{0,20}\\?["']?\s?[=:]\s?)${VALUE}`, "gi"),
  new RegExp(String.raw`(--[\w-]{0,20}${SENSITIVE}\s+|\bsshpass -p ?|\baws_secret_access_key )${VALUE}`, "gi"),
  new RegExp(
    String.raw`(\b(?:mysql\w*|mariadb)\b[^\n|;]{0,200}? -p|\b(?:redis-cli[^\n|;]{0,200}? -a|login[^\n|;]{0,200}? -p) )${VALUE}`,
    "g",
  ),
  /((?:\s-u|--user)[ =]?["']?[^\s:]{1,100}:)[^\s"']+/g,
  /()\b(?:(?:sk|pk|rk)[-_][\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w+|glpat-[\w-]+|xox\w-[\w-]+|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|npm_\w{30,}|hf_\w{30,}|eyJ[\w-]{10,}\.[\w.-]+)/g,
];

/** The start of `text`, with what looks like a credential hidden. */
export function redact(text: string): string {
  return SECRETS.reduce((rest, pattern) => rest.replace(pattern, `$1${HIDDEN}`), text.slice(0, LONGEST_TEXT));
}
