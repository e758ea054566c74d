import * as fc from "fast-check";
import { expect, test } from "vitest";
import { redact, redactWhole } from "../../src/guard/redact.ts";

/** In each, § stands for the secret. */
const WITH_SECRET = [
  "API_KEY=§ npm start",
  'export DB_PASSWORD="§" && go',
  "psql postgres://app:§@db/shop",
  "curl -H 'Authorization: Bearer §' a",
  "Authorization: Basic § was sent",
  "it sent bearer § to the server",
  "curl -u me:§ a",
  `curl -d '{"token": "§", "page": 2}' a`,
  String.raw`{"text":"{\"password\":\"§\"}\nnext"}`,
  String.raw`{"text":"PASSWORD=§\nnext"}`,
  "mysql -u root -p§ shop",
  "tool --api-key § --verbose",
  "login(user, password=§)",
  "if password == '§':",
  `settings["secret"] = "§"`,
  "it's got password='§' in it",
  "  password: §",
  'password = b"§"',
  "SECRET_KEY = r'§'",
  'password = """§"""',
  String.raw`{"text":"password = b\"§\""}`,
  "const token = `§`;",
  'const apiKey: string = "§";',
  'password: Optional[str] = "§"',
  `const API_KEY: &'static str = "§";`,
  'var password string = "§"',
  "def connect(token=§):",
  "<password>§</password>",
  "AccountName=me;AccountKey=§;",
];
const HARMLESS = [
  'password = input("Password: ")',
  'throw new Error("Unexpected token: " + found + " in " + file);',
  `It said "Unexpected token: " and then 'stopped'.`,
  "The bearer of bad news came late.",
  '{"maxTokens":500}',
  "const token = await readToken();",
  "const secret = process.env.SECRET;",
  "interface Login { password: string; }",
  'curl -H "Authorization: Bearer $TOKEN" --user=me',
  "Enter your password:",
  "SyntaxError: Unexpected token: punc",
  "Set `password:` and then `user`.",
  "fn parse(token: Token) { let next_token: Kind = first; }",
  "sorted(rows, sort_key=lambda row: row.age)",
  "password = args.password",
  "docker run -u 1000:1000 shop && date -u +%H:%M",
  "open http://localhost:3000?mail=me@example.com",
  "Token::Comma => pk_user_accounts_primary,",
  "git push -u https://example.com/a.git",
  'pem.startsWith("-----BEGIN PRIVATE KEY-----") && pem.endsWith("-----END PRIVATE KEY-----")',
  'const FIRST_LINE = "-----BEGIN RSA PRIVATE KEY-----";',
];

test.each(WITH_SECRET)("only the value is hidden in %s", (line) => {
  expect(redact(line.replace("§", "hunter2"))).toBe(line.replace("§", "[redacted]"));
});

test.each([
  ['DB_PASSWORD="two words" go', 'DB_PASSWORD="[redacted]" go'],
  ['password="cut sho\nnext line"', 'password="[redacted]\nnext line"'],
  ['password = "+a\\"b" + 1', 'password = "[redacted]" + 1'],
  ["Cookie: a=b; c=d\nHost: e", "Cookie: [redacted]\nHost: e"],
  [`echo ghp_${"a1".repeat(15)} done`, "echo [redacted] done"],
])("%j becomes %j", (text, shown) => expect(redact(text)).toBe(shown));

test.each(HARMLESS)("nothing is hidden in %s", (line) => {
  expect(redactWhole(`${line}\n${line}`)).toEqual({ text: `${line}\n${line}`, hidden: 0 });
});

const body = ["Ab1+".repeat(16), "c/2D".repeat(16), "Ef3g=="];
const pem = ["-----BEGIN PRIVATE KEY-----", ...body, "-----END PRIVATE KEY-----\n"].join("\n");
const eachLine = (mark) => pem.replace(/^(?=.)/gm, mark);

test.each([
  ["as a file", pem],
  ["with Windows line ends", pem.replaceAll("\n", "\r\n")],
  ["as added lines", `@@\n${eachLine("+")}`],
  ["with line numbers", eachLine(" 12 | ")],
  ["as JSON", JSON.stringify({ pem })],
  ["on one line", pem.replaceAll("\n", " ")],
  ["cut short", pem.slice(0, pem.indexOf("\n", 100) + 1)],
])("a private key %s loses its body, and nothing around it", (_, key) => {
  const shown = body.reduce((rest, line) => rest.replace(line, "[redacted]"), key);
  expect(redactWhole(`${key}\nafter it`).text).toBe(`${shown}\nafter it`);
});

test("a patch keeps its files, its lines and their marks, and loses every secret", async () => {
  const secret = fc.stringMatching(/^[a-z]{3}\d[A-Za-z\d]{6}$/);
  const leaking = fc.tuple(fc.constantFrom(...WITH_SECRET, "a known one, §.", "§"), secret);
  const line = fc.oneof(leaking, fc.tuple(fc.constantFrom(...HARMLESS, "", 'say "', "token:")));
  const file = fc.tuple(
    fc.constantFrom("a.py", "token=1.txt", "sk-Learn-compatibility-notes.md"),
    fc.array(fc.tuple(fc.constantFrom("+", "-", " "), line), { maxLength: 8 }),
  );
  const property = fc.property(fc.array(file, { minLength: 1, maxLength: 4 }), (files) => {
    const patchWith = (show) =>
      files
        .flatMap(([name, lines]) => [
          `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@`,
          ...lines.map(([mark, [text, value]]) => mark + text.replace("§", show(value))),
        ])
        .join("\n");
    const planted = files.flatMap(([, lines]) => lines.map(([, each]) => each)).filter(([, value]) => value);
    const known = planted.filter(([text]) => !WITH_SECRET.includes(text)).map(([, value]) => value);
    const redacted = redactWhole(patchWith(String), known);
    expect(redacted).toEqual({ text: patchWith(() => "[redacted]"), hidden: planted.length });
  });
  await fc.assert(property, { seed: 21, numRuns: 200 });
});

test("no text loses a line", async () => {
  const pieces = [
    "password",
    "token",
    "=",
    ": ",
    '"',
    "'",
    "\\",
    "\n",
    "\r\n",
    " ",
    "a1",
    "Bearer ",
    " -u ",
    "://",
    "@",
    "`",
    "b",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" }).map((parts) => parts.join(""));
  const breaks = (of) => of.replace(/[^\r\n]/g, "");
  const property = fc.property(
    text,
    (given) => breaks(redactWhole(given, ["a1a1a1a1\na1a1a1a1"]).text) === breaks(given),
  );
  await fc.assert(property, { seed: 21, numRuns: 1000 });
});
