import { parseOptions } from "../../guard/shell/options.ts";

/** Programs that run the rest of their words, each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    builtin: "",
    command: "",
    env: "-u -C",
    exec: "-a",
    nice: "-n",
    nohup: "",
    npx: "",
    sudo: "-u -g",
    time: "-f -o",
    timeout: "-s -k",
  }),
);
/** They also run a program, but only they know at which word it starts. */
const LAUNCHERS = /^(xargs|find|docker|podman|kubectl|sshpass|busybox|stdbuf|setsid|flock|doas|uv|poetry)$/;
/** Each with the option after which it takes code. */
const INTERPRETERS: [name: RegExp, option: RegExp][] = [
  [/^((ba|da|z|k)?sh|pwsh|python[\d.]*)$/, /^-[a-zA-Z]*c(?![\w-])/],
  [/^(node|bun|deno|ruby|perl|php)$/, /^(-[a-zA-Z]*[eEpr]|--eval|--print|eval)(?![\w-])/],
];

export const programName = (word = "") => word.slice(word.lastIndexOf("/") + 1);

/** A command's words from the program that does the work, past `timeout 60` and the like. */
export function unwrapped(words: string[]): string[] {
  const valued = WRAPPERS.get(programName(words[0]));
  if (valued === undefined) return words;
  const { operands } = parseOptions(words.slice(1), valued, true);
  const start = operands.findIndex((word) => !/^(\w+=|[\d.]+[smhd]?$)/.test(word));
  return start === -1 ? [] : unwrapped(operands.slice(start));
}

/** The words of a command that would be run as code. */
export function codeIn(words: string[]): string[] {
  const [program, ...args] = unwrapped(words);
  const name = programName(program);
  if (/^(eval|let|trap|watch|declare|typeset|read|unset)$/.test(name)) return args;
  if (/^(test|\[|printf)$/.test(name)) return args.filter((_, at) => args[at - 1] === "-v");
  const scripts = LAUNCHERS.test(name) ? args.flatMap((arg, at) => scriptOf(arg, args.slice(at + 1))) : [];
  // `sh -c` is unmistakable behind any program.
  const inline = words.flatMap((word, at) => inlineCodeOf(word, words.slice(at + 1)));
  return [...scriptOf(name, args), ...scripts, ...inline];
}

/** Whether a command is an interpreter that takes its code from standard input. */
export function runsItsInput(words: string[]): boolean {
  const [program, ...args] = unwrapped(words);
  return INTERPRETERS.some(([name]) => name.test(programName(program))) && args.every((arg) => /^-\w*$/.test(arg));
}

function scriptOf(program: string, args: string[]): string[] {
  if (programName(program) === "ssh") return args;
  if (!/^([gm]?awk|sed)$/.test(programName(program))) return [];
  const { operands, has, values } = parseOptions(args, "-F -v -f -e --file --expression");
  return has("-e -f --file --expression") ? values("-e --expression") : operands.filter(Boolean).slice(0, 1);
}

function inlineCodeOf(program: string, args: string[]): string[] {
  const [, option] = INTERPRETERS.find(([name]) => name.test(programName(program))) ?? [];
  if (!option) return [];
  const isOption = (word = "") => /^[-+]/.test(word);
  // What follows the script or the module is theirs. A word after an option may be that option's value.
  const end = args.findIndex((arg, at) => arg === "-m" || !(isOption(arg) || isOption(args[at - 1]) || arg === "eval"));
  return args.slice(0, end === -1 ? undefined : end).flatMap((arg, at) => {
    if (!option.test(arg)) return [];
    return arg.replace(option, "") ? arg : (args.slice(at + 1).find((word) => !isOption(word)) ?? []);
  });
}
