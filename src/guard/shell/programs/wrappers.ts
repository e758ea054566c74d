import { type Stream, streamText, UNKNOWN } from "../../action.ts";
import { parseOptions } from "../options.ts";
import { runWindows } from "../powershell.ts";
import { linesOf, named, type Program, type SimulatedShell } from "../shell.ts";
import { showVariables } from "./builtins.ts";

const MAX_ROUNDS = 200;

/** A program that runs the rest of its arguments: the options that take a value, and the operands of its own. */
const PREFIXES: Record<string, [valued: string, ownOperands?: number]> = {
  "sudo doas pkexec": ["-u -g -h -p -C -D -R -T -U --user --group"],
  "nohup builtin setsid busybox chronic unbuffer caffeinate noglob shx cross-env xvfb-run corepack": [""],
  exec: ["-a"],
  screen: ["-S"],
  time: ["-f -o"],
  "nice ionice": ["-n -c --adjustment"],
  stdbuf: ["-i -o -e"],
  "strace ltrace": ["-e -o -p -s"],
  "timeout gtimeout": ["-s -k --signal --kill-after", 1],
  "taskset chrt": ["", 1],
  "dotenv env-cmd": ["-e -f -v -c"],
  "bunx pnpx uvx": ["-p --package --from --with"],
  wsl: ["-d -u"],
};

/** The subcommands after which a tool runs the rest of its arguments. */
const RUNNERS: Record<string, RegExp> = {
  npm: /^(exec|x|run|run-script)$/,
  "pnpm yarn": /^(exec|dlx|run)$/,
  "uv poetry pipenv pdm pipx hatch conda mise bundle doppler op railway dotenvx": /^(run|exec)$/,
};

function runWithAssignments(
  words: readonly string[],
  stdin: Stream,
  shell: SimulatedShell,
  cwd = shell.scope.cwd,
): Stream {
  const start = words.findIndex((word) => !/^\w+=/.test(word) && word !== "--" && word !== UNKNOWN);
  return shell.subshell(
    () => {
      for (const word of start === -1 ? [] : words.slice(0, start))
        shell.scope.variables.set(word.split("=")[0] ?? "", [word.slice(word.indexOf("=") + 1)]);
      return start === -1 ? "" : shell.run(words.slice(start), stdin);
    },
    { cwd },
  );
}

const inSubshell = (source: string, stdin: Stream, shell: SimulatedShell, positional: string[] = []) =>
  shell.subshell(() => shell.script(source, stdin), { positional });

/** For a program that hands its words to a shell as one line, or runs them as they are, according to an option. */
function runJoinedOrNot(words: readonly string[], shell: SimulatedShell): void {
  inSubshell(words.join(" "), "", shell);
  if (words.slice(1).some((word) => /\s/.test(word))) shell.subshell(() => shell.run(words));
}

/** Runs `template` on `items`, as xargs and find do. Without a `slot`, they go at its end. */
export function runOnEach(
  template: readonly string[],
  slot: string | undefined,
  items: readonly string[],
  shell: SimulatedShell,
): Stream {
  if (items.length === 0) return "";
  const runOn = (argv: readonly string[]) => shell.subshell(() => shell.run(argv));
  if (!slot) return runOn(template.concat(items));
  const isPlain =
    !/^(\w*sh|cp|mv)$/.test(template[0] ?? "") && template.every((word) => word === slot || !word.includes(slot));
  if (isPlain) return runOn(template.flatMap((word) => (word === slot ? items : word)));
  // A name with a quote in it would break the command that it is pasted into, which is no fault of the guard's.
  for (const item of items.slice(0, MAX_ROUNDS))
    runOn(
      template.map((word) => (word === slot ? item : word.replaceAll(slot, () => item.replace(/['"`()]/g, UNKNOWN)))),
    );
  return UNKNOWN;
}

const container: Program = ({ args, stdin }, shell) => {
  const at = args.indexOf("exec");
  if (at === -1) return;
  const rest = args.slice(at + 1);
  const command = rest.includes("--")
    ? rest.slice(rest.indexOf("--") + 1)
    : parseOptions(rest, "-e -u -w -n -c --env --user --workdir", true).operands.slice(1);
  shell.subshell(() => shell.run(command, stdin), { remote: "container" });
};

const table = <T>(rows: Record<string, T>, model: (row: T) => Program): Record<string, Program> =>
  Object.assign({}, ...Object.entries(rows).map(([names, row]) => named(names, model(row))));

/** Programs that run other programs. */
export const WRAPPERS: Record<string, Program> = {
  ...table(PREFIXES, ([valued, own = 0]) => ({ args, stdin }, shell) => {
    return runWithAssignments(parseOptions(args, valued, true).operands.slice(own), stdin, shell);
  }),
  ...table(RUNNERS, (verbs) => ({ name, args, stdin }, shell) => {
    const valued = "-p -n -C -w -F --package --filter --prefix --dir --with --workspace";
    const words = parseOptions(args, valued, true).operands;
    shell.hasRunOthers = true;
    const [program = "", ...rest] = verbs.test(words[0] ?? "")
      ? parseOptions(words.slice(1), valued, true).operands
      : [];
    if (program) return runWithAssignments([program, ...rest.slice(Number(rest[0] === "--"))], stdin, shell);
    // These two also run an installed tool by its bare name.
    return /^(pnpm|yarn)$/.test(name) && !/^(rm|install|unlink|ln)$/.test(words[0] ?? "")
      ? shell.run(words, stdin)
      : UNKNOWN;
  }),
  npx({ args, stdin }, shell) {
    const options = parseOptions(args, "-p -c --package --call", true);
    const [source] = options.values("-c --call");
    return source ? inSubshell(source, stdin, shell) : runWithAssignments(options.operands, stdin, shell);
  },
  command({ args, stdin }, shell) {
    const options = parseOptions(args, "", true);
    return options.has("-v -V") ? UNKNOWN : shell.run(options.operands, stdin);
  },
  env({ args, stdin }, shell) {
    const options = parseOptions(args, "-u -C -S --unset --chdir --split-string", true);
    const words = [
      ...options.values("-S --split-string").flatMap((text) => text.split(/\s+/)),
      ...options.operands.slice(Number(options.operands[0] === "-")),
    ];
    if (words.every((word) => /^\w+=/.test(word) || word === UNKNOWN)) return showVariables(shell);
    return runWithAssignments(words, stdin, shell, shell.locate(options.values("-C --chdir")[0] ?? "."));
  },
  ...named("sh bash zsh dash ksh ash fish", ({ args, stdin }, shell) => {
    const options = parseOptions(args, "-o -O --rcfile", true);
    const [first, ...rest] = options.operands;
    if (options.has("-n")) return "";
    if (options.has("-c")) return inSubshell(first ?? "", stdin, shell, rest.slice(1));
    if (first === undefined || first === "-" || options.has("-s"))
      return inSubshell(streamText(stdin), "", shell, options.operands);
    shell.hasRunOthers = true;
    return inSubshell(streamText(shell.made.get(shell.locate(first))?.text ?? UNKNOWN), stdin, shell, rest);
  }),
  ...named("su runuser script", ({ name, args, stdin }, shell) => {
    const [source] = parseOptions(args, "-c --command").values("-c --command");
    return source === undefined ? shell.guess(name, args, stdin) : inSubshell(source, stdin, shell);
  }),
  ...named("hyperfine concurrently", ({ args }, shell) => {
    for (const source of args.filter((arg) => /^[^-].*\s/.test(arg))) inSubshell(source, "", shell);
  }),
  ...named("at batch", ({ stdin }, shell) => void inSubshell(streamText(stdin), "", shell)),
  flock({ args, stdin }, shell) {
    const [, ...command] = parseOptions(args, "-w -E", true).operands;
    return command[0] === "-c" ? inSubshell(command[1] ?? "", stdin, shell) : shell.run(command, stdin);
  },
  tmux({ args: [verb = "", ...rest] }, shell) {
    const { operands } = parseOptions(rest, "-s -t -n -c -x -y", true);
    if (/^(new|split|send)/.test(verb))
      runJoinedOrNot(
        operands.filter((word) => !/^(Enter|C-.)$/.test(word)),
        shell,
      );
  },
  watch: ({ args }, shell) => runJoinedOrNot(parseOptions(args, "-n --interval", true).operands, shell),
  xargs({ args, stdin }, shell) {
    const options = parseOptions(
      args,
      "-I -J -n -P -L -d -a -s -E --max-args --max-procs --delimiter --arg-file",
      true,
    );
    const [file] = options.values("-a --arg-file");
    const text = streamText(file ? shell.read(file) : stdin);
    const slot = options.values("-I -J")[0] ?? (options.has("-i --replace") ? "{}" : undefined);
    const items = linesOf(text).flatMap((line) =>
      slot || shell.swept.has(line) ? line : line.split(/\s+/).filter(Boolean),
    );
    if (options.operands.length === 0) return text;
    return items.length > 0
      ? runOnEach(options.operands, slot, items, shell)
      : runOnEach(options.operands, slot, [UNKNOWN], shell);
  },
  parallel({ args, stdin }, shell) {
    const words = parseOptions(args, "-j -n", true).operands;
    const at = words.indexOf(":::");
    const template = (at === -1 ? words : words.slice(0, at)).flatMap((word) => word.split(" "));
    const items = at === -1 ? linesOf(streamText(stdin)) : words.slice(at + 1);
    return runOnEach(template, template.some((word) => word.includes("{}")) ? "{}" : undefined, items, shell);
  },
  ...named("docker podman docker-compose kubectl", container),
  ...named("powershell pwsh", ({ args, stdin }, shell) => {
    const at = args.findIndex((arg) => /^-(c|command|e|ec|enc|encodedcommand)$/i.test(arg));
    const rest =
      at === -1
        ? args.filter((arg) => !arg.startsWith("-")).join(" ") || streamText(stdin)
        : args.slice(at + 1).join(" ");
    const source = /^-e/i.test(args[at] ?? "") ? Buffer.from(rest, "base64").toString("utf16le") : rest;
    return shell.subshell(() => runWindows(source, shell));
  }),
  cmd({ args }, shell) {
    const source = args.slice(args.findIndex((arg) => /^\/+[ck]$/i.test(arg)) + 1).join(" ");
    return shell.subshell(() => runWindows(source, shell));
  },
};
