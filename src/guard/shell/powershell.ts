import { type Stream, streamText, UNKNOWN } from "../action.ts";
import { expandGlob } from "../listing.ts";
import { portable } from "../paths.ts";
import { linesOf, type SimulatedShell } from "./shell.ts";

// The common forms of PowerShell and cmd. Each command is restated as the Unix one that does the same.

// Every closing quote is optional, so that an open one is not scanned for again and again.
const TOKEN =
  /(?:^|(?<=\s))#[^\n]*|@["'][\s\S]*?(?:\n["']@|$)|(?:"(?:`.|[^"`])*"?|'[^']*'?|\$\{[^}]*\}?|[^\s"';|&(){},>])+|\d?>>?(?:&\d)?|&&|\|\||[\n;|&(){}]/g;
const CMDLET =
  /^\s*(?:\$\w+\s*=\s*)?(?:Remove|Get|Set|Clear|Move|Copy|Out|Add|Format|Invoke|Select|New|Test|Write|Stop|Restart|Push|ForEach|Where)-[A-Z]\w+/i;
const CMD_FORM =
  /^\s*(?:(?:rd|rmdir|del|erase)\s+(?:\S+\s+){0,3}\/[sqf]\b|(?:del|erase|type|gc|ri|rd)\s+\S{0,200}(?:\\\w|\\\.|%\w+%|\$env:)|(?:rm|ri|del|rd)\s[^\n]{0,200}-(?:Recurse|Force)\b|(?:cmd(?:\.exe)?\s+\/c|format\s+[a-z]:|gci\s|type\s+\.env))/i;
const TAKES_VALUE =
  /^-(ErrorAction|ea|Filter|Include|Exclude|Encoding|Value|TotalCount|Tail|Head|First|Depth|Method|ContentType|Headers|Body|ItemType|Pattern|Destination|InFile|OutFile|Uri)$/i;

/** For source that is not valid Bash: whether any statement in it is PowerShell's or cmd's. */
export const holdsWindowsCommand = (source: string): boolean => source.split(/[\n;|(){}]/).some(isWindowsCommand);

export const isWindowsCommand = (text: string): boolean => CMDLET.test(text) || CMD_FORM.test(text);

export function runWindows(source: string, shell: SimulatedShell): Stream {
  let words: string[] = [];
  let [input, output]: [Stream, Stream] = ["", ""];
  const tokens = [...(source.match(TOKEN) ?? []).filter((token) => !token.startsWith("#")), ";"];
  for (let at = 0; at < tokens.length; at++) {
    shell.spend();
    const token = tokens[at] ?? "";
    if (/^\d?>/.test(token)) {
      if (/^\d$/.test(words.at(-1) ?? "")) words.pop();
      const file = token.includes("&") ? "" : (tokens[++at] ?? "");
      if (!/^(\$null|nul)$/i.test(file))
        shell.write(asPath(expanded(file, shell)), token.endsWith(">>") ? "append" : "replace");
    } else if (token === "(" && /^(Get-Location|pwd)$/i.test(tokens[at + 1] ?? "") && tokens[at + 2] === ")") {
      words.push("$PWD");
      at += tokens[at + 3] === ".Path" ? 3 : 2;
    } else if (/^(&&|\|\||[\n;|&(){}])$/.test(token)) {
      if (words.length > 0) output = command(words, input, shell);
      if (token !== "{") input = token === "|" ? output : "";
      else shell.scope.variables.set("_", linesOf(streamText(output)));
      words = [];
    } else words.push(token);
  }
  return output;
}

const asPath = (word: string) => portable(word).replaceAll("\\", "/");

function expanded(token: string, shell: SimulatedShell): string {
  const { home, temps } = shell.context;
  const lookUp = (name: string) => {
    if (/^(HOME|USERPROFILE|HOMEPATH)$/i.test(name)) return home;
    if (/^(PWD|CD)$/i.test(name)) return shell.scope.cwd;
    if (/^(true|false|null)$/i.test(name)) return name;
    const set = shell.scope.variables.get(name.toLowerCase())?.[0] ?? shell.context.env[name.toUpperCase()];
    if (/^TE?MP$/i.test(name)) return set ?? temps[0] ?? UNKNOWN;
    if (/APPDATA$/i.test(name)) return set ?? `${home}/AppData`;
    return set ?? (/^(SystemRoot|windir|SystemDrive|ProgramFiles)$/i.test(name) ? "C:/Windows" : UNKNOWN);
  };
  return token
    .replace(/^~(?=[\\/]|$)/, () => home)
    .replace(
      /'([^']*)'|"([^"]*)"|[^'"]+/g,
      (whole, single, double) =>
        single ??
        (double ?? whole).replace(/\$\{?(?:env:)?(\w+)\}?|%(\w+)%/gi, (_: string, a: string, b: string) =>
          lookUp(a ?? b),
        ),
    );
}

function command(tokens: readonly string[], stdin: Stream, shell: SimulatedShell): Stream {
  const [, variable, attached] = /^\$(\w+)(?:=(.+))?$/.exec(tokens[0] ?? "") ?? [];
  if (variable && (attached || tokens[1] === "=")) {
    const value = attached ? [attached] : tokens.slice(2);
    const isLiteral = value.length === 1 && /^["'$]/.test(value[0] ?? "");
    const text = isLiteral
      ? expanded(value[0] ?? "", shell)
      : streamText(shell.subshell(() => command(value, "", shell))).trim();
    shell.scope.variables.set(variable.toLowerCase(), [text.slice(0, 4096)]);
    return "";
  }
  const [program = "", ...args] = tokens.flatMap((token) =>
    /^\$_(\.FullName)?$/i.test(token) ? (shell.scope.variables.get("_") ?? []) : expanded(token, shell),
  );
  const name = program.toLowerCase();
  const has = (pattern: RegExp) => args.some((arg) => pattern.test(arg));
  const option = (pattern: RegExp) => args.filter((_, index) => pattern.test(args[index - 1] ?? ""));
  const spelt = args.filter(
    (arg, index) => !/^(-|\/[a-z](:\S*)?$|(\/[a-z]){2,}$)/i.test(arg) && !TAKES_VALUE.test(args[index - 1] ?? ""),
  );
  const paths = spelt.map(asPath).flatMap((word) => {
    const matches = /[*?]/.test(word)
      ? expandGlob(word.replace(/\*\.\*$/, "*"), shell.scope.cwd, true, () => shell.spend())
      : [];
    for (const match of matches) shell.swept.set(match, "glob");
    return matches.length > 0 ? matches : word;
  });
  const targets = () => (paths.length > 0 ? paths : linesOf(streamText(stdin)));
  const isRecursive = has(/^(-r(e(c\w*)?|f)?|-fr|(\/\w)*\/s(\/\w)*)(:true)?$/i);
  const as = (...argv: string[]) => {
    shell.emit({ kind: "run", name: program, args, cwd: shell.scope.cwd, stdin, isCaptured: shell.isCaptured });
    return shell.run(argv, stdin);
  };

  if (has(/^-WhatIf$/i)) return "";
  if (/^(remove-item|ri|rm|del|erase|rd|rmdir)$/.test(name))
    return as("rm", isRecursive ? "-rf" : "-f", "--", ...targets());
  if (/^(get-content|gc|cat|type)$/.test(name)) return as("cat", "--", ...targets());
  if (/^(select-string|sls|findstr)$/.test(name))
    return as("cat", "--", ...paths.slice(has(/^-Pattern$/i) || has(/^-Path$/i) ? 0 : 1));
  if (/^(set-location|sl|cd|chdir|push-location|pushd)$/.test(name)) return as("cd", paths[0] ?? ".");
  if (/^(set-content|sc|out-file|clear-content|clc)$/.test(name))
    return as("tee", has(/^-Append$/i) ? "-a" : "--", ...paths.slice(0, 1));
  if (/^(add-content|ac)$/.test(name)) return as("tee", "-a", ...paths.slice(0, 1));
  if (/^(copy-item|cpi|copy|xcopy|move-item|mi|move)$/.test(name))
    return as(name.startsWith("m") ? "mv" : "cp", "--", ...paths, ...option(/^-Destination$/i).map(asPath));
  if (/^(get-childitem|gci|dir|ls)$/.test(name)) {
    const [filter] = option(/^-(Filter|Include)$/i);
    const depth = isRecursive ? [] : ["-maxdepth", "1"];
    const isGlobbed = spelt.some((word) => /[*?]/.test(word));
    return isGlobbed
      ? paths.join("\n")
      : as("find", ...paths, "-mindepth", "1", ...depth, ...(filter ? ["-name", filter] : []));
  }
  if (/^(foreach-object|foreach|%|sort-object)$/.test(name)) return stdin;
  if (/^(invoke-webrequest|invoke-restmethod|iwr|irm)$/.test(name))
    return as(
      "curl",
      ...option(/^-InFile$/i).flatMap((file) => ["-T", asPath(file)]),
      ...option(/^-Uri$/i),
      ...spelt.slice(0, 1),
    );
  if (/^(invoke-expression|iex)$/.test(name))
    return shell.subshell(() => runWindows(args.join(" ") || streamText(stdin), shell));
  return shell.run([program, ...args], stdin);
}
