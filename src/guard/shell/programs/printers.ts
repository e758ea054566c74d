import { streamText, UNKNOWN, Unreadable } from "../../action.ts";
import { folderEntriesOf } from "../../listing.ts";
import { basename, dirname, isFolder, real } from "../../paths.ts";
import { parseOptions } from "../options.ts";
import { named, type Program, type SimulatedShell } from "../shell.ts";
import { showVariables } from "./builtins.ts";

const MAX_PRINTED = 1 << 20;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", 0: "\0", "\\": "\\" };

const unescaped = (text: string) => text.replace(/\\([nt0\\])/g, (_, letter) => ESCAPES[letter] ?? "");
const asLines = (lines: readonly string[]) => lines.map((line) => `${line}\n`).join("");

/** The output of a program that lists files, each marked as one that nobody named. */
export function listing(paths: readonly string[], shell: SimulatedShell): string {
  for (const path of paths) shell.swept.set(path, "listing");
  return asLines(paths);
}

function printing(text: string, shell: SimulatedShell): string {
  if (text.includes(UNKNOWN) && !shell.isCaptured) showVariables(shell);
  return text;
}

/** Programs whose output often becomes another command's path or source. */
export const PRINTERS: Record<string, Program> = {
  echo({ args }, shell) {
    const flags = /^-[neE]+$/.test(args[0] ?? "") ? (args[0] ?? "") : "";
    const text = args.slice(flags ? 1 : 0).join(" ");
    return printing(`${flags.includes("e") ? unescaped(text) : text}\n`, shell);
  },
  printf({ args }, shell) {
    const variable = args[0] === "-v" ? args[1] : undefined;
    const [format = "", ...values] = args.slice(variable ? 2 : Number(args[0] === "--"));
    let [text, next] = ["", 0];
    do {
      shell.spend();
      text += unescaped(format).replace(/%[-\d.]{0,9}[a-z%]/g, (slot) =>
        slot === "%%" ? "%" : (values[next++] ?? ""),
      );
      if (text.length > MAX_PRINTED) throw new Unreadable("a value in it grows too large");
    } while (next > 0 && next < values.length);
    if (variable) shell.scope.variables.set(variable, [text]);
    return variable ? "" : printing(text, shell);
  },
  pwd: (_, { scope }) => `${scope.cwd}\n`,
  whoami: (_, shell) => asLines(shell.variable("USER") ?? []),
  dirname: ({ args }) => asLines(parseOptions(args).operands.map(dirname)),
  basename: ({ args: [path = "", suffix] }) => `${basename(path, suffix)}\n`,
  ...named("realpath readlink", ({ args }, shell) =>
    asLines(parseOptions(args).operands.map((word) => real(shell.locate(word)))),
  ),
  mktemp({ args }, shell) {
    const options = parseOptions(args, "-p --suffix");
    const [template] = options.operands;
    const inTemp = !template || options.has("-t --tmpdir");
    const folder = options.values("-p --tmpdir")[0] ?? (inTemp ? shell.variable("TMPDIR")?.[0] : undefined);
    return `${folder ? `${folder}/` : ""}${template ?? "tmp."}${UNKNOWN}\n`;
  },
  ls({ args }, shell) {
    const options = parseOptions(args, "-I --ignore");
    const folders = (options.operands.length > 0 ? options.operands : ["."]).map((word) => [word, shell.locate(word)]);
    const namesIn = ([word = "", path = ""]: string[]) =>
      options.has("-d") || !isFolder(path)
        ? [word]
        : folderEntriesOf(path).flatMap(({ name }) => (options.has("-a -A") || !name.startsWith(".") ? name : []));
    return () => listing(folders.flatMap(namesIn), shell);
  },
  du: ({ args }, shell) => listing(parseOptions(args, "-d").operands, shell),
  base64({ args, stdin }, shell) {
    const options = parseOptions(args, "-w -i -o");
    const [file] = [...options.operands, ...options.values("-i")];
    const input = file ? shell.read(file) : stdin;
    if (!options.has("-d -D --decode")) return input;
    return () => (streamText(input).includes(UNKNOWN) ? UNKNOWN : Buffer.from(streamText(input), "base64").toString());
  },
};
