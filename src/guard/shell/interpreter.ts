import {
  type Assignment,
  type Command,
  forEachChild,
  type ParsedScript,
  parse,
  type Redirection,
  type SyntaxNode,
  type While,
  type WordPart,
} from "unbash";
import { messageOf } from "../../system/errors.ts";
import { type Stream, streamText, UNKNOWN, Unreadable } from "../action.ts";
import { basename, exists, portable } from "../paths.ts";
import { isSecret } from "../secrets.ts";
import { commandsAmong, runsElsewhere } from "./guess.ts";
import { holdsWindowsCommand, isWindowsCommand, runWindows } from "./powershell.ts";
import { BUILTINS } from "./programs/builtins.ts";
import { programNamed } from "./programs/index.ts";
import { linesOf } from "./shell.ts";
import { ShellState } from "./shell-state.ts";
import { Words } from "./words.ts";

const MAX_COMMAND_CHARS = 256 * 1024;
/** A loop's later rounds are taken to do what these did. */
const MAX_ROUNDS = 200;
/** These turn a file's lines into variables, and show nobody. */
const LOADERS = ["export", "eval", "env", "declare", "source", "."];

/** Follows Bash source, taking every branch. */
export class Interpreter extends ShellState {
  readonly #words = new Words(this, (part, script) => this.#substitute(part, script));
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #calling = new Set<string>();
  #source = "";
  /** Whether the present command stands alone, so that what follows runs even if it fails. */
  #isUnchecked = false;
  /** Whether the present words are a guess. Every later word is then tried anyway. */
  #isGuessedArgv = false;

  script(source: string, stdin: Stream = ""): Stream {
    if (source.length > MAX_COMMAND_CHARS)
      throw new Unreadable(`it has ${source.length} characters, and the limit is ${MAX_COMMAND_CHARS}`);
    const tree = parse(source);
    if (tree.errors?.length && holdsWindowsCommand(source)) return runWindows(source, this);
    const outer = [this.#source, this.via, this.#isGuessedArgv] as const;
    [this.#source, this.via, this.#isGuessedArgv] = [source, [], false];
    const output = this.#visit(tree, stdin);
    [this.#source, this.via, this.#isGuessedArgv] = outer;
    return output;
  }

  run([program = "", ...args]: readonly string[], stdin: Stream = ""): Stream {
    if (!program) return "";
    const typed = basename(portable(program)).replace(/(?<=.)(\.(exe|cmd|bat)|@[\w.^~-]+)$/i, "");
    // The disks of macOS and Windows find a program in any case. The shell does not so find its builtins.
    const name = Object.hasOwn(BUILTINS, typed.toLowerCase()) ? typed : typed.toLowerCase();
    const outer = this.via;
    this.via = [...outer, [typed, ...args].join(" ")];
    const { isCaptured, branch } = this;
    this.emit({ kind: "run", name, args, cwd: this.scope.cwd, stdin, isCaptured, branch });
    const output = this.nested(() => {
      const written = program.includes("/") ? this.made.get(this.locate(program))?.text : undefined;
      if (written !== undefined && !/^#!(?!.*sh\b)/.test(streamText(written)))
        return this.subshell(() => this.script(streamText(written)), { positional: args });
      const model = programNamed(name);
      if (model) return model({ name, args, stdin }, this);
      this.guess(name, args, stdin);
      this.hasRunOthers = true;
      return UNKNOWN;
    });
    this.via = outer;
    return output ?? UNKNOWN;
  }

  guess(name: string, args: readonly string[], stdin: Stream = ""): void {
    if (this.#isGuessedArgv) return;
    const { via, branch, isCaptured, hasRunOthers, isGuessing } = this;
    const source = this.#source;
    const remote = this.scope.remote ?? (runsElsewhere(name, args) ? "container" : undefined);
    for (const guess of commandsAmong(name, args)) {
      [this.isGuessing, this.#isGuessedArgv] = [true, true];
      try {
        this.subshell(() => ("argv" in guess ? this.run(guess.argv, stdin) : this.script(guess.source)), { remote });
      } catch (error) {
        // Text that is no shell was not meant as a command.
        if (!/not valid shell/.test(messageOf(error))) throw error;
      } finally {
        Object.assign(this, { via, branch, isCaptured, hasRunOthers, isGuessing });
        [this.#source, this.#isGuessedArgv] = [source, false];
      }
    }
  }

  #visit(node: SyntaxNode, stdin: Stream): Stream {
    switch (node.type) {
      case "Script": {
        const [error] = node.errors ?? [];
        if (error) throw new Unreadable(`it is not valid shell: ${error.message}`);
        return this.#sequence(node.commands, stdin);
      }
      case "CompoundList":
        return this.nested(() => this.#sequence(node.commands, stdin));
      case "AndOr":
        return this.#sequence(node.commands, stdin);
      case "Statement":
        this.#isUnchecked = node.command.type === "Command";
        return node.background ? this.subshell(() => this.#visit(node.command, "")) : this.#visit(node.command, stdin);
      case "Pipeline": {
        const last = node.commands.length - 1;
        const text = this.#source.slice(node.pos, node.end);
        if (last > 0 && isWindowsCommand(text)) return runWindows(text, this);
        return node.commands.reduce((input: Stream, command, index) => {
          const work = () => this.#captured(index < last, () => this.#visit(command, input));
          return last > 0 ? this.subshell(work) : work();
        }, stdin);
      }
      case "Subshell":
        return this.subshell(() => this.#visit(node.body, stdin));
      case "Command":
        return this.#command(node, stdin);
      case "Redirected":
        return this.#redirected(node.redirects, stdin, (input) => this.#visit(node.command, input));
      case "Function":
        this.#functions.set(node.name.value, node.body);
        return "";
      case "For":
      case "Select": {
        const items = node.wordlist?.flatMap((word) => this.#words.expand(word)) ?? this.scope.positional;
        return joined(
          (items.length > 0 ? items.slice(0, MAX_ROUNDS) : [UNKNOWN]).map((item) => {
            this.scope.variables.set(node.name.value, [item]);
            return this.#visit(node.body, stdin);
          }),
        );
      }
      case "While":
        return this.#while(node, stdin);
      case "Word":
        this.#words.text(node);
        return "";
      case "ArithmeticCommandExpansion":
      case "CommandExpansion":
        return node.script
          ? this.subshell(() => this.#captured(true, () => this.#visit(node.script as ParsedScript, "")))
          : "";
      default: {
        if (node.type === "TestCommand") this.#tested(this.#source.slice(node.pos, node.end));
        const outputs: Stream[] = [];
        forEachChild(node, (child) => outputs.push(this.nested(() => this.#visit(child, stdin))));
        return joined(outputs);
      }
    }
  }

  #sequence(nodes: readonly SyntaxNode[], stdin: Stream): Stream {
    return joined(nodes.map((node) => this.#visit(node, stdin)));
  }

  #while({ clause, body }: While, stdin: Stream): Stream {
    const readsLines = /\bread\b/.test(this.#source.slice(clause.pos, clause.end));
    const lines = readsLines ? linesOf(streamText(stdin)).slice(0, MAX_ROUNDS) : [];
    return joined((lines.length > 0 ? lines : [UNKNOWN]).map((line) => this.#sequence([clause, body], line)));
  }

  #command(node: Command, stdin: Stream): Stream {
    const isUnchecked = this.#isUnchecked;
    const text = this.#source.slice(node.pos, node.end);
    if (node.name && isWindowsCommand(text)) return runWindows(text, this);
    if (node.name?.value === "[" || node.name?.value === "test") this.#tested(text);

    const before = this.actions.length;
    const argv = [...(node.name ? [node.name] : []), ...node.args].flatMap((arg) =>
      arg.type === "Word" ? this.#words.expand(arg) : `${arg.name}=${this.#assign(arg)}`,
    );
    const [name = "", ...args] = argv;
    if (LOADERS.includes(name)) this.#excuseReads(before);
    const assignments = node.prefix.filter((part) => part.type === "Assignment");
    const start = (input: Stream) => {
      for (const assignment of assignments) this.#assign(assignment);
      const body = this.#functions.get(name);
      if (body) return this.#call(name, body, args, input);
      if (argv.length === 0) return input;
      const { cwd, stopsOnError } = this.scope;
      const outer = this.via;
      this.via = [this.#source.slice(node.name?.pos, node.args.at(-1)?.end ?? node.name?.end)];
      const output = this.run(argv, input);
      this.via = outer;
      // After `cd missing; rm -rf *`, the second command runs where the first began.
      const mayExist = this.hasRunOthers || this.scope.cwd.includes(UNKNOWN) || this.made.has(this.scope.cwd);
      if (name === "cd" && isUnchecked && !stopsOnError && !mayExist && !this.scope.remote && !exists(this.scope.cwd))
        this.scope.cwd = cwd;
      return output;
    };
    const isScoped = assignments.length > 0 && argv.length > 0 && name !== "read";
    return this.#redirected(
      node.redirects,
      stdin,
      (input) => (isScoped ? this.subshell(() => start(input)) : start(input)),
      name,
    );
  }

  #call(name: string, body: SyntaxNode, args: string[], stdin: Stream): Stream {
    if (this.#calling.has(name)) {
      // The name that the rules know a fork bomb by.
      if (this.isCaptured) this.run(["self-spawning-function"]);
      return UNKNOWN;
    }
    const { positional } = this.scope;
    this.#calling.add(name);
    this.scope.positional = args;
    const output = this.nested(() => this.#visit(body, stdin));
    this.scope.positional = positional;
    this.#calling.delete(name);
    return output;
  }

  #assign({ name, value, append }: Assignment): string {
    const earlier = append ? (this.variable(name) ?? []) : [];
    const values =
      value.type === "ArrayValue"
        ? [...earlier, ...value.elements.flatMap((element) => this.#words.expand(element))]
        : [(earlier[0] ?? "") + this.#words.text(value)];
    this.scope.variables.set(name, values);
    return value.type === "ArrayValue" ? UNKNOWN : (values[0] ?? "");
  }

  #redirected(redirects: readonly Redirection[], stdin: Stream, work: (stdin: Stream) => Stream, name = ""): Stream {
    let input = stdin;
    const files: { word: string; appends: boolean; isStdout: boolean }[] = [];
    for (const redirect of redirects) {
      if (redirect.type === "HereDoc") {
        const { text, parts } = redirect.body;
        input = parts ? this.#words.text({ text, value: text, parts }) : text;
      } else if (redirect.type === "HereString")
        input = redirect.target ? `${this.#words.text(redirect.target)}\n` : "";
      else {
        const [word = ""] = redirect.target ? this.#words.expand(redirect.target) : [];
        const { operator, descriptor } = redirect;
        if (operator.endsWith("&") && /^(\d+-?|-)$/.test(word)) continue;
        if (!operator.startsWith("<")) {
          const isStdout = descriptor?.type !== "FileDescriptor" || descriptor.value === 1;
          files.push({ word, appends: operator.endsWith(">>"), isStdout });
        } else input = /^(wc|\w+sum)$/.test(name) ? UNKNOWN : this.read(word);
      }
    }
    const isDiverted = files.some(({ isStdout }) => isStdout);
    const targets = files.map(({ word }) => (word.startsWith("/dev/") || !word ? word : this.locate(word)));
    const output = this.#captured(isDiverted, () => work(input));
    for (const [index, { appends, isStdout }] of files.entries())
      this.write(targets[index] ?? "", appends ? "append" : "replace", { text: isStdout ? output : undefined });
    return isDiverted ? "" : output;
  }

  #substitute(part: WordPart, script?: ParsedScript): string {
    if (!script) {
      forEachChild(part, (child) => this.#visit(child, ""));
      return UNKNOWN;
    }
    const outer = this.#source;
    this.#source = script.source ?? outer;
    const text = this.subshell(() => this.#captured(true, () => this.#visit(script, "")));
    this.#source = outer;
    if (part.type !== "ProcessSubstitution") return streamText(text).trimEnd();
    const pipe = `/dev/fd/${this.made.size + 10}`;
    this.made.set(pipe, { text });
    return pipe;
  }

  #captured(isCaptured: boolean, work: () => Stream): Stream {
    const outer = this.isCaptured;
    this.isCaptured ||= isCaptured;
    const output = work();
    this.isCaptured = outer;
    return output;
  }

  /** Whoever tests a variable before using it has thought of its being empty. */
  #tested(text: string): void {
    for (const [, name = ""] of text.matchAll(/\$\{?(\w+)/g))
      if (!this.variable(name)?.join("")) this.scope.variables.set(name, [UNKNOWN]);
  }

  #excuseReads(from: number): void {
    for (const action of this.actions.splice(from)) {
      const isLoaded = action.kind === "read" && !action.isSent && isSecret(action.named, this.context.home);
      if (isLoaded) Object.assign(this.scope, { loadedSecret: action.named, hasSourced: true });
      else this.actions.push(action);
    }
  }
}

function joined(outputs: readonly Stream[]): Stream {
  if (outputs.length === 1) return outputs[0] ?? "";
  return () => {
    let text = "";
    for (const output of outputs) {
      text += streamText(output);
      if (text.length > 4 * MAX_COMMAND_CHARS) throw new Unreadable("a value in it grows too large");
    }
    return text;
  };
}
