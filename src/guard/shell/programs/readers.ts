import { type FileSearch, type Stream, streamText, UNKNOWN } from "../../action.ts";
import { isFolder } from "../../paths.ts";
import { isSecret, looseMatcher } from "../../secrets.ts";
import { wildcard } from "../../wildcard.ts";
import { parseOptions } from "../options.ts";
import { linesOf, named, type Program, type SimulatedShell } from "../shell.ts";

const EVERY_LINE: FileSearch = { patterns: [], skips: () => false, skipsIgnored: false };
const GREP_VALUED =
  "-e -f -m -A -B -C -d --regexp --file --max-count --include --exclude --exclude-dir --context --after-context --before-context";
const HOLDS_ASSIGNMENTS = /(^|[./])env([._-]|$)|\.(ini|properties|vars|cnf|npmrc|pypirc)$|aws\/credentials$/;
const YQ_VALUED = "-o -p -I --output-format --input-format --expression";
const RG_VALUED = `${GREP_VALUED} -g -t -T -r -j -M -E --glob --iglob --type --type-not --replace --max-depth --color --sort`;

function readAll(files: readonly string[], stdin: Stream, shell: SimulatedShell): Stream {
  const texts = files.map((file) => (file === "-" ? stdin : shell.read(file)));
  return texts.length > 1 ? UNKNOWN : (texts[0] ?? stdin);
}

/** For a command that shows each line up to its `=`. That hides the values only in a file of such lines. */
function readNames(files: readonly string[], shell: SimulatedShell): void {
  for (const file of files) if (!HOLDS_ASSIGNMENTS.test(file)) shell.read(file);
}

/** A listing is modelled as its paths alone, and the column that people pick from one is the path. */
const pathColumn = (listing: Stream): Stream => listing;

/** grep without -E gives `\|` and `\(` the meanings that the bare signs have elsewhere. */
const fromBasic = (pattern: string) =>
  pattern.replace(/\\?[|(){}+?]|\\./g, (sign) =>
    /[|(){}+?]$/.test(sign) ? (sign.length === 2 ? sign.slice(1) : `\\${sign}`) : sign.replace(/\\[<>]/, "\\b"),
  );

const grep: Program = ({ name, args, stdin }, shell) => {
  const isGrep = name.endsWith("grep");
  const options = parseOptions(args, isGrep ? GREP_VALUED : RG_VALUED);
  const given = options.values("-e --regexp");
  const files = options.operands.slice(given.length > 0 || options.has("-f --file") ? 0 : 1);
  const patterns = (given.length > 0 ? given : options.operands.slice(0, 1)).map((pattern) => {
    if (options.has("-F --fixed-strings") || name === "fgrep") return pattern.replace(/[^\w\s]/g, "\\$&");
    return name === "grep" && !options.has("-E -P --extended-regexp") ? fromBasic(pattern) : pattern;
  });
  const showsNoLines = "-q -l -c --quiet --silent --count --files --files-with-matches --files-without-match";
  if (options.has(showsNoLines) || (isGrep && options.has("-L"))) return UNKNOWN;
  // The names of the settings, without their values.
  if (options.has("-o") && patterns.every((pattern) => /^\^(\[[\w-]+\]|\[\^=\]|\\w|[\w*+]|\\\+)+=?$/.test(pattern)))
    return UNKNOWN;

  const isInverted = options.has("-v --invert-match");
  const globs = options.values("-g --glob --iglob");
  const matchers = (list: string[]) => list.flatMap(withoutBraces).map((glob) => wildcard(glob.replace(/^.*\//, "")));
  const only = matchers([...options.values("--include"), ...globs.filter((glob) => !glob.startsWith("!"))]);
  const except = matchers([
    ...options.values("--exclude"),
    ...globs.flatMap((g) => (g.startsWith("!") ? g.slice(1) : [])),
  ]);
  const isSecretFile = (file: string) => isSecret(shell.locate(file), shell.context.home);
  const wanted = [...options.values("--include"), ...globs].map((glob) => glob.replaceAll("*", ""));
  // Whoever searches only secret files means to see what is in them.
  const isAimed = [files, wanted].some((names) => names.length > 0 && names.every(isSecretFile));
  const search: FileSearch = {
    patterns: isAimed || isInverted || options.has("-f --file") ? [] : patterns,
    skips: (file) => except.some((test) => test(file)) || (only.length > 0 && !only.some((test) => test(file))),
    skipsIgnored: !isGrep && only.length === 0 && !options.has("-u -. --hidden --no-ignore --unrestricted"),
  };
  const isRecursive = options.has("-r -R --recursive") || (!isGrep && (files.length > 0 || stdin === ""));
  for (const file of files.length === 0 && isRecursive ? ["."] : files) {
    const isTree = isFolder(shell.locate(file));
    if (isRecursive || !isTree) shell.read(file, isTree || shell.swept.get(file) === "listing" ? { search } : {});
  }
  if (files.length > 0 || isRecursive) return UNKNOWN;
  return () => {
    const tests = patterns.map(looseMatcher);
    if (tests.includes(undefined)) return UNKNOWN;
    const isKept = (line: string) => line.includes(UNKNOWN) || tests.some((test) => test?.(line)) !== isInverted;
    return linesOf(streamText(stdin)).filter(isKept).join("\n");
  };
};

function withoutBraces(glob: string): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^}]*)\}(.*)$/.exec(glob) ?? [];
  return choices ? choices.split(",").map((choice) => `${before}${choice}${after}`) : [glob];
}

/** Programs that show what is in the files that they are given. */
export const READERS: Record<string, Program> = {
  ...named("cat tac less more bat batcat zcat bzcat xzcat zstdcat uniq", ({ args, stdin }, shell) =>
    readAll(parseOptions(args).operands, stdin, shell),
  ),
  ...named("head tail", ({ args, stdin }, shell) => readAll(parseOptions(args, "-n -c").operands, stdin, shell)),
  ...named(
    "nl od xxd hexdump hd strings base32 rev paste column fold fmt pr comm join expand unexpand objdump readelf iconv shuf view vi vim nvim nano sdiff diff3 xmllint",
    ({ args }, shell) => void readAll(parseOptions(args).operands, "", shell),
  ),
  ...named("grep egrep fgrep zgrep rg ag ack", grep),
  tr: ({ stdin }) => stdin,
  sort({ args, stdin }, shell) {
    const options = parseOptions(args, "-o -k -t --output");
    for (const file of options.values("-o --output")) shell.write(file, "edit");
    return readAll(options.operands, stdin, shell);
  },
  ...named("diff colordiff", ({ args }, shell) => {
    const options = parseOptions(args, "-x -U --exclude");
    if (options.has("-q --brief")) return;
    for (const file of options.operands)
      shell.read(file, options.has("-r") && options.has("-N") ? { search: EVERY_LINE } : {});
  }),
  cut({ args, stdin }, shell) {
    const options = parseOptions(args, "-d -f -c -b");
    if (options.operands.length === 0 && !options.has("-d")) return pathColumn(stdin);
    if (options.values("-d")[0] !== "=" || options.values("-f")[0] !== "1") readAll(options.operands, "", shell);
    else readNames(options.operands, shell);
  },
  ...named("sed gsed", ({ args }, shell) => {
    const isInPlace = args.some((arg) => /^-[nErsz]*i|^--in-place/.test(arg));
    const options = parseOptions(
      args.filter((arg, index) => !/^-i./.test(arg) && (arg !== "" || args[index - 1] !== "-i")),
      "-e -f --expression --file",
    );
    const scripts = options.has("-e -f --expression --file") ? options.values("-e") : options.operands.splice(0, 1);
    const hidesValues = scripts.length === 1 && /^s(.)=\.[*+]\$?\1[^&\\]*$/.test(scripts[0] ?? "");
    for (const file of options.operands) {
      if (isInPlace) shell.write(file, "edit");
      else if (hidesValues) readNames([file], shell);
      else shell.read(file);
    }
  }),
  ...named("awk gawk mawk", ({ args, stdin }, shell) => {
    const options = parseOptions(args, "-F -v -f -i");
    const [script = ""] = options.has("-f") ? [] : options.operands.splice(0, 1);
    for (const [, command = ""] of script.matchAll(/\bsystem\("([^"]*)"\)/g))
      shell.subshell(() => shell.script(command));
    if (options.operands.length === 0 && /^\{ ?print \$(\d|NF);? ?\}$/.test(script)) return pathColumn(stdin);
    if (options.values("-F")[0] === "=" && /^[^{]*\{ ?print \$1;? ?\}$/.test(script))
      return readNames(options.operands, shell);
    for (const file of options.operands) {
      if (options.values("-i").includes("inplace")) shell.write(file, "edit");
      else if (!/^\w+=/.test(file)) shell.read(file);
    }
  }),
  ...named("jq gojq jaq yq xq tomlq", ({ name, args }, shell) => {
    // These options take a name and a value, which is a file for the last two.
    const pairs = args.flatMap((arg, at) => (/^--(arg|argjson|rawfile|slurpfile)$/.test(arg) ? at : []));
    for (const at of pairs) if (args[at]?.endsWith("file")) shell.read(args[at + 2] ?? "");
    const rest = args.filter((_, at) => !pairs.some((start) => at >= start && at <= start + 2));
    const options = parseOptions(rest, `--indent --from-file ${name === "yq" ? YQ_VALUED : "-f -L"}`);
    const { operands } = options;
    if (name === "yq" && /^(e|eval|ea|eval-all)$/.test(operands[0] ?? "")) operands.shift();
    // Given one word that is no filter, yq shows that file.
    const isFileOnly = name === "yq" && operands.length === 1 && !operands[0]?.startsWith(".");
    const hasFilter = !isFileOnly && !options.has(`--from-file --expression${name === "yq" ? "" : " -f"}`);
    for (const file of operands.slice(hasFilter ? 1 : 0)) {
      if (options.has("-i --inplace --in-place")) shell.write(file, "edit");
      else shell.read(file);
    }
  }),
  "json.tool": ({ args }, shell) => void readAll(parseOptions(args, "--indent").operands.slice(0, 1), "", shell),
  openssl({ args }, shell) {
    const file = args[args.indexOf("-in") + 1];
    const showsKey = /^(rsa|pkey|ec|base64|enc|pkcs\d+)$/.test(args[0] ?? "") && args.includes("-in");
    if (file && showsKey && !args.some((arg) => /^-(pubout|out|check|modulus)$/.test(arg))) shell.read(file);
  },
};
