// The patterns are ours because the file hook needs them synchronously and at once. The kept scanners are asynchronous,
// and know tokens' formats but not a password on a command line.

/** Where a value stands in a text. None holds a line break. */
export type Span = [from: number, to: number];

/** A count, as in `maxTokens: 500`, is no secret, nor is what a parser did not expect. */
const TOKEN = String.raw`token(?<!expected token)(?!s\\?["']? ?[=:] ?\d{1,12}\b)`;
export const SENSITIVE = `(?:secret|${TOKEN}|passw(?:or)?d|pwd|passphrase|(?:api|access|account|private)[_-]?key|_key|_pass|credentials?)`;

/** One character of a line, also where the text is JSON and writes its line breaks as `\n`. */
const charExcept = (others: string) => String.raw`(?:(?!\\[nrt"])[^\r\n\u2028\u2029${others}])`;
/** Without a bound, a value of many megabytes would overflow the matcher's stack. */
const REPEATED = "{1,100000}";
const BARE = charExcept(String.raw`\s"'&;\x60`) + REPEATED;
/** After `"Unexpected token: `, a quote ends the string that holds the name, and begins no value. */
const opening = (quote: string) =>
  String.raw`(?!(?<=${quote}[^${quote}\n]{0,200}[^${quote}\n\\][=:] {0,20})\\?${quote}(?:[\s),;.+\]}]|$))\\?${quote}`;
/** What code may put before a string's last quote, as in `b"…"` and `"""…"""`. */
const PREFIX = String.raw`(?:(?:[bfru@]|br|rb)(?=\\?["'][^\s),;.+\]}]))?(?:""(?=")|\\"\\"(?=\\")|''(?='))?`;
const QUOTED = `${PREFIX}(?:${[
  String.raw`(?=\\")${opening('"')}(${charExcept('"')}${REPEATED})`,
  String.raw`(?=")${opening('"')}((?:\\"|${charExcept('"')})${REPEATED})`,
  ...["'", "`"].map((quote) => `${opening(quote)}(${charExcept(quote)}${REPEATED})`),
].join("|")})`;
const VALUE = `(?:${QUOTED}|(${BARE}))`;
/** A declaration's type, which stands between the name and the value. */
const TYPE = String.raw`(?:: ?&?(?:'static )?[A-Za-z][\w.]{0,30}(?:[[<][\w., |]{1,40}[\]>])?(?: \| \w{1,20})?\??| string) = `;
const GAP = String.raw`[ \t]{0,20}`;

/** In each, the group that matches is the value. None scans far and then fails, so each takes linear time. */
const VALUES = [
  String.raw`:\/\/[^\s/:@]{0,100}:(?!\d{1,5}[?#])([^\s/]{1,200})(?=@)`,
  String.raw`authorization\\?["']?:${GAP}\\?["']?(?:(?:bearer|basic|token) +)?(${BARE})`,
  String.raw`cookie:${GAP}(?=[\w.-]{1,100}=)(${charExcept(`"'`)}${REPEATED})`,
  String.raw`\bbearer +(?=[\w.~+/-]{20}|[a-z]{0,19}[\d_])([\w.~+/=-]{6,})`,
  String.raw`${SENSITIVE}\w{0,20}(?!${TYPE})\\?["']?\]?${GAP}(?:[=!]==?|:=|=>|=|:(?!:))${GAP}${VALUE}`,
  String.raw`${SENSITIVE}\w{0,20}${TYPE}${QUOTED}`,
  String.raw`<\w{0,20}${SENSITIVE}>(${charExcept("<")}{1,200})(?=<\/)`,
  String.raw`hooks\.slack\.com\/services\/([\w/]{20,200})`,
  String.raw`(?:--[\w-]{0,20}${SENSITIVE}[ \t]+(?!-)|\bsshpass -p ?|\baws_secret_access_key (?![=:]))${VALUE}`,
].map((source) => new RegExp(source, "dgi"));
VALUES.push(
  new RegExp(
    String.raw`(?:\b(?:mysql\w*|mariadb)\b[^\n|;]{0,200}? -p|\b(?:redis-cli[^\n|;]{0,200}? -a|login[^\n|;]{0,200}? -p) )${VALUE}`,
    "dg",
  ),
  new RegExp(String.raw`(?:\s-u|--user)[ =]?["']?(?!["']?\+|\d{1,6}:\d{1,6}\b)[^\s:]{1,100}:(?!//)(${BARE})`, "dg"),
  /\b((?:sk|pk|rk)[-_](?=(?:live|test)_|[\w-]{0,40}[A-Z\d])[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w+|glpat-[\w-]+|xox\w-[\w-]+|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|npm_[A-Za-z\d]{30,}|hf_[A-Za-z\d]{30,}|eyJ[\w-]{10}[\w.-]+)/dg,
);

/** What only says where a value comes from, or that there is none. */
const NO_VALUE =
  /^(?:[^\p{L}\p{N}]*|\$[A-Z_]+|\$\{\w+\}?|(?:\$\(|\$?\{\{).*|(?:[Tt]rue|[Ff]alse|null|nil|None|undefined|[Ss]tring|str|await|new|async|function|lambda|Token)\W*)$/u;
/** Outside quotes: a call, an index, or a field of a well-known object. */
const CODE =
  /^(?:[A-Za-z_.]+[([](?:$|.*[)\],]$)|(?:this|self|process\.env|os\.environ|args|config|options|settings|req|request)\.)/;

/** The values that look like credentials. */
export function* credentialSpans(text: string): Generator<Span> {
  for (const pattern of VALUES)
    for (const { indices = [] } of text.matchAll(pattern)) {
      const [from, to] = indices.slice(1).find(Boolean) ?? [0, 0];
      const isQuoted = /["'`]/.test(text.charAt(from - 1));
      const value = isQuoted ? text.slice(from, to) : withoutPunctuation(text.slice(from, to));
      if (!NO_VALUE.test(value) && (isQuoted || !CODE.test(text.slice(from, to)))) yield [from, from + value.length];
    }
  yield* privateKeySpans(text);
}

function withoutPunctuation(value: string): string {
  let end = value.length;
  while (end > 0 && ",:)]}".includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

/** A key's own headers and a blank line may stand between its first line and its body. */
const LINES_WITHOUT_BODY = 5;
const KEY_PART = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----|-----END |\n|\\n|\\r|[A-Za-z\d+/=]+/g;
const SHORTEST_BODY_LINE = 32;

/** A key's body, line by line, so that whatever stands before each line stays: a diff's mark, a number or a quote. */
function* privateKeySpans(text: string): Generator<Span> {
  if (!text.includes("PRIVATE KEY")) return;
  let key: { linesLeft: number; hasBody: boolean; short: Span[] } | undefined;
  for (const { 0: part, index } of text.matchAll(KEY_PART)) {
    const span: Span = [index, index + part.length];
    if (part.startsWith("-----BEGIN")) key = { linesLeft: LINES_WITHOUT_BODY, hasBody: false, short: [] };
    else if (!key || part === "\\r") continue;
    else if (part === "-----END ") {
      // The body's last line is short, as is a PGP key's checksum. Code that names both markers has no body.
      const alone = ([from, to]: Span) =>
        /^(?:\\r|\r)?(?:\\n|\n)/.test(text.slice(to, to + 4)) && isLineStart(text, from);
      yield* key.hasBody
        ? key.short.filter(([from, to]) => !/^\d+$|^\+$/.test(text.slice(from, to)))
        : key.short.filter(alone);
      key = undefined;
    } else if (part === "\n" || part === "\\n") key = --key.linesLeft < 0 ? undefined : key;
    else if (part.length < SHORTEST_BODY_LINE) key.short.push(span);
    else {
      key = { ...key, linesLeft: LINES_WITHOUT_BODY, hasBody: true, short: [] };
      yield span;
    }
  }
}

const isLineStart = (text: string, at: number) => /(?:\n|\\n)[- ]?$/.test(text.slice(Math.max(0, at - 3), at));

/** A shorter value would be found in ordinary words. */
export const SHORTEST_KNOWN = 8;

/** Each line of the `secrets`, also where a summary cut it short with an ellipsis. */
export function* knownSpans(text: string, secrets: readonly string[]): Generator<Span> {
  for (const secret of secrets.flatMap((each) => each.split(/\r?\n/))) {
    if (secret.length < SHORTEST_KNOWN) continue;
    const start = secret.slice(0, SHORTEST_KNOWN);
    for (let from = text.indexOf(start); from >= 0; from = text.indexOf(start, from + 1)) {
      let length = start.length;
      while (length < secret.length && text[from + length] === secret[length]) length++;
      if (length === secret.length || text[from + length] === "…") yield [from, from + length];
    }
  }
}
