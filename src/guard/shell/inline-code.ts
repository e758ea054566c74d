import { UNKNOWN, Unreadable } from "../action.ts";
import { expandGlob } from "../listing.ts";
import { dirname } from "../paths.ts";
import type { SimulatedShell } from "./shell.ts";

// Finds file and shell calls in short JavaScript, Python, Ruby, Perl and PHP programs. It reads expressions made of
// literals, variables, joins and the usual ways to name the home, and takes anything else for unknown.

// Every closing quote is optional, so that an open one is not scanned for again and again.
const TOKEN =
  /(?:^|(?<=\s))(?:#|\/\/)[^\n]*|[rbf]{0,2}(?:"""[\s\S]*?(?:"""|$)|'{3}[\s\S]*?(?:'{3}|$)|"(?:\\[\s\S]|[^"\\\n])*"?|'(?:\\[\s\S]|[^'\\\n])*'?)|`(?:\\[\s\S]|[^`\\])*`?|[$\w]+|\n|\S/g;
const MAX_NESTING = 100;

const DELETES_TREE =
  /^(rmtree|rm_rf|rm_r|remove_tree|remove_dir|remove_entry|removeSync|rimraf|rimrafSync|emptyDirSync|rmSync|rm|rmdirSync)$/;
const DELETES_FILE = /^(unlink|unlinkSync|rm_f)$|^(os|Deno|fs|fse|File)\.(remove|delete)$/;
const READS =
  /^(readFileSync|readFile|readTextFile(Sync)?|createReadStream|read_text|read_bytes|file_get_contents|readfile|dotenv_values)$|^(File|IO|Bun)\.(read|readlines|file)$/;
const WRITES =
  /^(writeFileSync|writeFile|writeTextFile(Sync)?|createWriteStream|write_text|write_bytes|file_put_contents|truncateSync)$|^(File|Bun)\.write$/;
const EDITS = /^(appendFileSync|appendFile|DatabaseSync|Database)$|^sqlite3\.connect$/;
const RUNS =
  /^(system|popen|Popen|exec|execSync|execFileSync|execFile|spawn|spawnSync|shell_exec|check_output|check_call|getoutput)$|^(subprocess|sp)\.(run|call)$/;
const JOINS =
  /^(join|resolve|joinpath|Path|PurePath|abspath|realpath|normpath|expanduser|expand_path|expandvars|str|String)$/;

/** `name` is the last word of a dotted chain, and `owner` the word before it. */
interface Value {
  text: string;
  name?: string;
  owner?: string;
  items?: string[];
}

export function followCode(code: string, args: readonly string[], shell: SimulatedShell): void {
  const tokens = (code.match(TOKEN) ?? []).filter((token) => !/^(#|\/\/)/.test(token));
  const variables = new Map<string, string>();
  const { home } = shell.context;
  const isConditional = tokens.includes("if") || tokens.includes("filter");
  let at = 0;
  let depth = 0;
  const fromEnvironment = (name: string) => shell.variable(name === "USERPROFILE" ? "HOME" : name)?.[0] ?? UNKNOWN;
  const take = (token: string) => tokens[at] === token && ++at > 0;

  function expression(): Value {
    shell.spend();
    if (++depth > MAX_NESTING) throw new Unreadable("its inline code is nested too deeply");
    let value = chain();
    while (tokens[at] === "+" || tokens[at] === "/" || tokens[at] === ".") {
      const slash = tokens[at++] === "/" ? "/" : "";
      value = { text: value.text + slash + chain().text };
    }
    depth--;
    return value;
  }

  /** The comma-separated values up to `closer`. */
  function list(closer: string): Value[] {
    const values: Value[] = [];
    let startsItem = true;
    while (at < tokens.length && !take(closer)) {
      if (take(",")) startsItem = true;
      else if (!take("\n")) {
        const value = expression();
        if (startsItem) values.push(value);
        startsItem = false;
      }
    }
    return values;
  }

  function primary(): Value {
    // What stands before the dot, such as a regular expression, was not understood.
    if (tokens[at] === ".") return { text: UNKNOWN };
    const token = tokens[at++] ?? "";
    const [, quote, body = ""] = /^[rbf]{0,2}("""|'''|["'`])([\s\S]*)\1$/.exec(token) ?? [];
    if (quote) {
      const interpolate = (_: string, name: string) => variables.get(name) ?? (/home/i.test(name) ? home : UNKNOWN);
      const text = body.replace(/\\(["'\\])/g, "$1").replace(/\$ENV\{HOME\}/g, () => home);
      return { text: text.replace(token.startsWith("f") ? /\{([^{}]*)\}/g : /[$#]\{([^{}]*)\}/g, interpolate) };
    }
    if (token === "(") return list(")")[0] ?? { text: UNKNOWN };
    if (token === "[") return { text: UNKNOWN, items: list("]").map(({ text }) => text) };
    if (!/^[$\w]/.test(token)) return { text: UNKNOWN };
    if (/^(in|of)$/.test(tokens[at] ?? "") && tokens.slice(Math.max(0, at - 4), at).includes("for")) {
      at++;
      variables.set(token, expression().text);
    } else if (tokens[at] === "=" && !/^[=>]$/.test(tokens[at + 1] ?? "")) {
      at++;
      const value = expression();
      variables.set(token, value.text.length > 4096 ? UNKNOWN : value.text);
      return value;
    }
    return { text: variables.get(token) ?? UNKNOWN, name: token };
  }

  function chain(): Value {
    let value = primary();
    for (;;) {
      const { name = "", text } = value;
      const isEnvironment = /^\$?_?(env|environ|ENV|SERVER)$/.test(name);
      if (tokens[at] === "." && /^[a-z_]/i.test(tokens[at + 1] ?? "") && !/["']/.test(tokens[at + 1] ?? "")) {
        const member = tokens[at + 1] ?? "";
        at += 2;
        const known = member === "home" ? home : member === "parent" ? dirname(shell.locate(text)) : text;
        value = {
          text: isEnvironment && member !== "get" ? fromEnvironment(member) : known,
          name: member,
          owner: name,
        };
      } else if (take("[") || (isEnvironment && take("{"))) {
        const [key] = list(tokens[at - 1] === "[" ? "]" : "}");
        const argument = name === "argv" ? args[Number(key?.name) - 1] : undefined;
        value = { text: isEnvironment ? fromEnvironment(key?.name ?? key?.text ?? "") : (argument ?? UNKNOWN) };
      } else if (take("(")) value = called(value, list(")"));
      // Ruby and Perl need no parentheses.
      else if (/^(rm_rf|rm_r|rmtree|unlink|system|read|glob)$/.test(name) && /^(["'$A-Z]|glob$)/.test(tokens[at] ?? ""))
        value = called(value, [expression()]);
      else return value;
    }
  }

  function called({ name = "", owner, text: receiver }: Value, values: Value[]): Value {
    const [first, second] = values;
    const is = (pattern: RegExp) => pattern.test(name) || pattern.test(`${owner}.${name}`);
    const isOnPath = /^(read|write)_(text|bytes)$/.test(name) || !first;
    const path = (isOnPath ? receiver : first.text).replace(/^~(?=\/|$)/, () => home);

    if (/^(require|__import__)$/.test(name)) return { text: UNKNOWN, name: first?.text.replace("node:", "") };
    if (/^(homedir|home)$/.test(name)) return { text: home };
    if (/^(cwd|getcwd|pwd)$/.test(name)) return { text: shell.scope.cwd };
    if (/^(tmpdir|gettempdir|mkdtemp|mkdtempSync)$/.test(name))
      return { text: `${fromEnvironment("TMPDIR")}${name.startsWith("mk") ? `/${UNKNOWN}` : ""}` };
    if (name === "getenv" || (name === "get" && /^env/.test(owner ?? "")))
      return { text: fromEnvironment(first?.text ?? "") };
    // A listing stands as a glob, which is expanded where it is deleted. A condition may narrow it to anything.
    if (/^(readdirSync|listdir)$/.test(name)) return { text: isConditional ? UNKNOWN : "*" };
    if (/^(iterdir|[ri]?glob|globSync)$/.test(name))
      return { text: first && receiver === UNKNOWN ? path : `${receiver}/${first?.text ?? "*"}` };
    if (owner === "dotenv" && tokens[at + 1] === "parsed") shell.read(".env");
    if (name === "dirname") return { text: dirname(shell.locate(path)) };
    if (is(JOINS)) {
      const pieces = [...(name === "joinpath" ? [receiver] : []), path, ...values.slice(1).map(({ text }) => text)];
      return { text: pieces.join("/").replace(/^\$HOME\b/, () => home) };
    }
    if (name === "chdir") shell.scope.cwd = shell.locate(path);
    else if (is(DELETES_TREE) || is(DELETES_FILE)) remove(path, is(DELETES_TREE), shell);
    else if (is(WRITES) || is(EDITS)) shell.write(path, is(WRITES) ? "replace" : "edit");
    else if (is(READS)) shell.read(path);
    else if (/^f?open(Sync)?$/.test(name)) {
      const mode = second?.text ?? "r";
      if (/^[wax]/.test(mode)) shell.write(path, mode.startsWith("a") ? "append" : "replace");
      else shell.read(path);
    } else if (is(RUNS) && first && (name !== "exec" || /^(child_process|cp)$/.test(owner ?? "cp"))) {
      const argv = first.items ?? (second?.items && [first.text, ...second.items]);
      shell.subshell(() => (argv ? shell.run(argv) : shell.script(first.text)));
    }
    return { text: UNKNOWN };
  }

  shell.subshell(() => {
    // A comprehension uses its variable before it says what that is.
    for (let passes = tokens.includes("for") ? 2 : 1; passes > 0; passes--)
      for (at = 0; at < tokens.length; ) expression();
  });
}

function remove(path: string, isRecursive: boolean, shell: SimulatedShell): void {
  const matches = path.includes("*") ? expandGlob(path, shell.scope.cwd, false, () => shell.spend()) : [];
  for (const match of matches) shell.swept.set(match, "glob");
  for (const word of matches.length > 0 ? matches : [path]) shell.delete(word, { isRecursive });
}
