import { parseOptions } from "../options.ts";
import { isComputed } from "./arguments.ts";

const LONGEST_SCRIPT = 4_000;

const isReadable = (script: string) => script.length <= LONGEST_SCRIPT && !isComputed(script);

/** A delimiter inside brackets ends the pattern for some seds and not for others, so there may be none. */
const patternBefore = (end: string) =>
  String.raw`(?:\\.|\[(?!\^?\])(?:\[:\w+:\]|\\[a-z.]|[^\]\[\\\n${end}])+\]|[^\\\[\n${end}])*`;
const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|/${patternBefore("/")}/I?)`;
const SUBSTITUTIONS = [..."/|#,@:"].map(
  (it) => String.raw`s[${it}]${patternBefore(it)}[${it}](?:\\.|[^\\\n${it}])*[${it}][gipI\d]*`,
);
const SED_COMMAND = String.raw`\s*(?:${ADDRESS}(?:,\+?${ADDRESS})? *)?(?:! *)?(?:\{|(?:[pdqQ=nNlgGhHxDP}]|${SUBSTITUTIONS.join("|")}) *(?:[;\n]|$|(?=\})))`;

/** Whether sed only prints: no option or command of it writes a file or runs a program. */
export function sedOnlyPrints(args: string[]): boolean {
  if (!args.every((arg) => !arg.startsWith("-") || /^(-[nErsuz]*e?|--(quiet|silent|regexp-extended)?)$/.test(arg)))
    return false;
  const options = parseOptions(args, "-e");
  const scripts = options.has("-e") ? options.values("-e") : options.operands.slice(0, 1);
  return scripts.every(
    (script) => isReadable(script) && script.replace(new RegExp(SED_COMMAND, "gy"), "").trim() === "",
  );
}

/** Whether awk only prints: it runs no program, opens no file by itself, and redirects no `print`. */
export function awkOnlyPrints(args: string[]): boolean {
  const { operands } = parseOptions(args, "-F -v", true);
  const [script = "", ...files] = operands;
  const own = args.slice(0, args.length - operands.length);
  if (
    own.some((arg) => /^-(?![Fv])/.test(arg)) ||
    files.some((file) => /^-.|^\/inet/.test(file)) ||
    !isReadable(script)
  )
    return false;
  if (/\b(getline|ENVIRON|ARGV|SYMTAB|extension)|system\s*\(|system(?![ \w"/])|@\s*\w+\s*["(:]|\\\n/.test(script))
    return false;
  return [...script.matchAll(/print/g)].every(({ index }) => !isRedirected(script.slice(index)));
}

/** For a script from a `print` on. Within brackets `>` compares. */
function isRedirected(rest: string): boolean {
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/"(?:\\.|[^"\\])*"|\|\||[()/#>|;}]/g)) {
    // A division cannot be told from a pattern, which may hold any sign. Nor can a comment's text be trusted.
    if (token === "/" || token === "#") return /[>|]/.test(rest.slice(index).replaceAll("||", ""));
    if (token === "|" || (token === ">" && depth <= 0)) return true;
    if (token === ";" || token === "}") return false;
    depth += Number(token === "(") - Number(token === ")");
  }
  return false;
}
