import { streamText, UNKNOWN } from "../../action.ts";
import { isSecret } from "../../secrets.ts";
import { parseOptions } from "../options.ts";
import { linesOf, named, type Program, type SimulatedShell } from "../shell.ts";

/** What stands in a stream for the whole environment, so that sending it can be noticed. */
export const ENVIRONMENT = `${UNKNOWN}environment${UNKNOWN}`;

/** Printing variables after a secret file was loaded is reading that file. */
export function showVariables(shell: SimulatedShell): string {
  if (shell.scope.loadedSecret) shell.read(shell.scope.loadedSecret);
  return ENVIRONMENT;
}

function changeFolder(target: string | undefined, shell: SimulatedShell): string {
  const { scope } = shell;
  const to = target === undefined || target === "-" ? shell.variable(target ? "OLDPWD" : "HOME")?.[0] : target;
  scope.variables.set("OLDPWD", [scope.cwd]);
  scope.cwd = shell.locate(to ?? ".");
  return "";
}

export const BUILTINS: Record<string, Program> = {
  cd: ({ args }, shell) => changeFolder(parseOptions(args).operands[0], shell),
  pushd({ args }, shell) {
    shell.scope.folderStack.push(shell.scope.cwd);
    return changeFolder(args[0] ?? ".", shell);
  },
  popd: (_, shell) => changeFolder(shell.scope.folderStack.pop() ?? ".", shell),

  ...named("export declare local readonly typeset", ({ name, args }, shell) => {
    const { operands } = parseOptions(args);
    if (operands.length === 0 && name !== "local") return showVariables(shell);
    for (const operand of operands) {
      const [, variable, value = ""] = /^(\w+)=(.*)$/s.exec(operand) ?? [];
      if (variable && value !== UNKNOWN) shell.scope.variables.set(variable, [value]);
    }
    return "";
  }),
  // An alias counts as run, because it is seldom made for any other reason.
  alias({ args }, shell) {
    for (const arg of args) shell.subshell(() => shell.script(arg.slice(arg.indexOf("=") + 1)));
  },
  unset({ args }, { scope }) {
    for (const name of parseOptions(args).operands) scope.variables.set(name, [""]);
    return "";
  },
  set({ args }, shell) {
    if (args.length === 0) return showVariables(shell);
    const options = parseOptions(args, "-o");
    shell.scope.stopsOnError ||= options.has("-e") || options.values("-o").includes("errexit");
    // With -u an unset variable stops the script, and so never counts as empty.
    shell.scope.hasSourced ||= options.has("-u");
    if (args.includes("--")) shell.scope.positional = options.afterDashes;
    return "";
  },
  shopt({ args }, { scope }) {
    if (args.includes("dotglob")) scope.globsHidden = args.includes("-s");
    return "";
  },
  shift({ args }, { scope }) {
    scope.positional = scope.positional.slice(Number(args[0] ?? 1) || 1);
    return "";
  },
  read({ args, stdin }, { scope }) {
    const names = parseOptions(args, "-d -p -t -n -N -u").operands;
    const line = linesOf(streamText(stdin))[0] ?? UNKNOWN;
    for (const name of names) scope.variables.set(name, [names.length === 1 ? line : UNKNOWN]);
    return "";
  },
  ...named("mapfile readarray", ({ args, stdin }, { scope }) => {
    scope.variables.set(parseOptions(args, "-d -n").operands[0] ?? "MAPFILE", linesOf(streamText(stdin)));
    return "";
  }),

  eval({ args, stdin }, shell) {
    const source = args.join(" ");
    shell.scope.hasSourced ||= source.includes(UNKNOWN);
    return shell.script(source, stdin);
  },
  trap: ({ args }, shell) =>
    shell.subshell(() => shell.script(args.length > 1 ? (args[0] ?? "") : ""), { hasSourced: true }),
  ...named("source .", ({ args: [file = ""] }, shell) => {
    const path = shell.locate(file);
    const written = shell.made.get(path)?.text;
    if (written !== undefined) shell.script(streamText(written));
    if (isSecret(path, shell.context.home)) shell.scope.loadedSecret = path;
    shell.scope.hasSourced = true;
    return "";
  }),
  printenv: (_, shell) => showVariables(shell),
  ...named(": true false test [ sleep exit return wait", () => ""),
};
