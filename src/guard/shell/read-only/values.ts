import { type Command, forEachChild, type ParsedScript, type SyntaxNode, type Word, type WordPart } from "unbash";
import { UNKNOWN } from "../../action.ts";
import { ANYTHING, NAMED_LIKE_OPTION, type Surroundings } from "./arguments.ts";
import { outputOf } from "./outputs.ts";
import { isHarmlessSetting } from "./variables.ts";

/** The commands of a pipeline, whose last one prints. */
type Printers = readonly SyntaxNode[];
/** Where a variable gets a value from. Without either key, it could be any text. */
type Source = { word?: Word; lines?: Printers };

const SET_BY_USER = /^(HOME|PWD|TMPDIR|USER)$/;
const isText = ({ type }: WordPart) => type === "Literal" || type === "SingleQuoted" || type === "AnsiCQuoted";
const partsOf = (word: Word): WordPart[] =>
  word.parts?.flatMap((part): readonly WordPart[] => (part.type === "DoubleQuoted" ? part.parts : [part])) ?? [
    { type: "Literal", text: word.text, value: word.value, pos: word.pos, end: word.end },
  ];

/** What can be told of a command line's computed words without running it. A variable may hold all that it is ever given. */
export class Values {
  readonly #sources = new Map<string, Source[]>();
  readonly #inputs = new Map<Command, Printers>();
  readonly #answers = new Map<string, boolean>();
  readonly #hasFile: Surroundings["hasFile"];

  constructor(tree: SyntaxNode, hasFile: Surroundings["hasFile"]) {
    this.#hasFile = hasFile;
    this.#collect(tree, []);
  }

  /** A command's name and arguments, with a mark for each computed part. */
  argumentsOf({ name, args }: Command): string[] {
    return [...(name ? [name] : []), ...args].flatMap((word) => {
      if (word.type !== "Word") return isHarmlessSetting(word.text) ? word.text : ANYTHING;
      const parts = partsOf(word);
      const text = parts.map((part) => (isText(part) && "value" in part ? part.value : UNKNOWN)).join("");
      if (parts.every(isText)) return text;
      const expands = (part: WordPart) =>
        !isText(part) && part.type !== "DoubleQuoted" && part.type !== "ProcessSubstitution";
      const isList = parts.some((part) => part.type !== "CommandExpansion" && !isText(part) && part.text.includes("@"));
      const loose = word.parts?.filter(expands) ?? [];
      // What follows `src/` or `--since=` is no option, unless it can split off.
      const hasStart = /^([\w./~:+%^]|--[\w-]+=)/.test(text);
      const isNoOption = hasStart
        ? (isList ? parts : loose).every((part) => part.type === "Glob" || this.#isPlainPart(part))
        : this.#isPlain(word);
      const arg = isNoOption ? text : ANYTHING;
      return loose.length > 0 || isList ? [arg, isNoOption ? UNKNOWN : ANYTHING] : arg;
    });
  }

  isFedNames(command: Command): boolean {
    return this.#printsNames(this.#inputs.get(command) ?? []);
  }

  isFileName(word: Word): boolean {
    const parts = partsOf(word);
    return (
      parts.every(isText) ||
      parts[0]?.type === "ProcessSubstitution" ||
      /^["']?[\w.~]/.test(word.text) ||
      this.#isPlain(word)
    );
  }

  isNumber(word: Word): boolean {
    const [part, ...rest] = partsOf(word);
    if (!part || rest.length > 0) return false;
    if (part.type === "CommandExpansion") return this.#lastOutput(pipelineOf(part.script)) === "number";
    return part.type === "ArithmeticExpansion" || (/^[\d$]/.test(part.text) && this.isNumeric(part.text));
  }

  /** For a word of arithmetic: digits, or a variable that only ever holds them. */
  isNumeric(text: string): boolean {
    if (/^(\d+|\$[?#]|\$\{#\w+(\[@\])?\})$/.test(text)) return true;
    const name = /^(?:\$?(\w+)|\$\{(\w+)\})$/.exec(text)?.slice(1).join("") ?? "";
    return this.#always("number", name, ({ word }) => word !== undefined && this.isNumber(word));
  }

  #collect(node: SyntaxNode, input: Printers): void {
    const give = (name: string, source: Source) => {
      if (!this.#sources.has(name)) this.#sources.set(name, []);
      this.#sources.get(name)?.push(source);
    };
    if (node.type === "Pipeline") {
      // A filter's own input is found through its entry, so each command needs only the one before it.
      for (const [at, command] of node.commands.entries())
        this.#collect(command, at > 0 ? node.commands.slice(at - 1, at) : input);
      return;
    }
    const redirect =
      "redirects" in node ? node.redirects.findLast(({ operator }) => operator.startsWith("<")) : undefined;
    const fed = redirect?.type === "Redirect" && !redirect.descriptor ? redirect.target?.parts?.[0] : undefined;
    const own = redirect ? (fed?.type === "ProcessSubstitution" ? pipelineOf(fed.script) : []) : input;

    if (node.type === "Assignment")
      for (const word of node.value.type === "ArrayValue" ? node.value.elements : [node.value])
        give(node.name, { word });
    if (node.type === "For") for (const word of node.wordlist ?? [undefined]) give(node.name.value, { word });
    if (node.type === "Command") {
      this.#inputs.set(node, own);
      const words = [node.name, ...node.args].map((word) => (word?.type === "Word" ? word.value : ""));
      const cutsLines =
        words.some((word) => /^-(?![rd]+$)/.test(word)) ||
        node.prefix.some((it) => it.type === "Assignment" && /^IFS=(?!(''|"")?$)/.test(it.text));
      const hasOwnEnd = words.some((word, at) => /^-r?d$/.test(word) && words[at + 1] !== "");
      if (words[0] === "read")
        for (const name of words.slice(1)) give(name, cutsLines || hasOwnEnd ? {} : { lines: own });
    }
    forEachChild(node, (child) => this.#collect(child, own));
  }

  /** Whether no word that it can become starts with a dash. */
  #isPlain(word: Word): boolean {
    return partsOf(word).every((part) => this.#isPlainPart(part));
  }

  #isPlainPart(part: WordPart): boolean {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
      case "AnsiCQuoted":
        // A variable's stars are expanded where it is used without quotes.
        return !/(^|\s)-/.test(part.value) && (!/[*?[]/.test(part.value) || !this.#hasFile(NAMED_LIKE_OPTION));
      case "Glob":
        return !this.#hasFile(NAMED_LIKE_OPTION);
      case "BraceExpansion":
        return /^\{\w[\w./]*(,\w[\w./-]*)*\}$/.test(part.text);
      // A negative number is at worst a count of lines.
      case "ArithmeticExpansion":
      case "ProcessSubstitution":
        return true;
      case "CommandExpansion":
        return this.#printsNames(pipelineOf(part.script));
      case "SimpleExpansion":
        return this.#holdsNames(part.text.slice(1));
      case "ParameterExpansion": {
        const { operation: change } = part;
        const keepsStart = !change || (change.type === "Remove" && change.operator.startsWith("%"));
        return (
          (keepsStart || (change.type === "Default" && this.#isPlain(change.operand))) &&
          this.#holdsNames(part.parameter)
        );
      }
      default:
        return false;
    }
  }

  #holdsNames(name: string): boolean {
    return (
      SET_BY_USER.test(name) ||
      this.#always("names", name, ({ word, lines = [] }) => (word ? this.#isPlain(word) : this.#printsNames(lines)))
    );
  }

  /** A variable that is made from itself is taken to pass while its other sources are looked at. */
  #always(quality: "names" | "number", name: string, holds: (source: Source) => boolean): boolean {
    const key = `${quality} ${name}`;
    const known = this.#answers.get(key);
    if (known !== undefined) return known;
    // The shell sets these two by itself.
    if (name === "_" || name === "REPLY") return false;
    this.#answers.set(key, true);
    const answer = this.#sources.get(name)?.every(holds) ?? false;
    // Other answers may rest on the guess that has now proved wrong.
    if (!answer) for (const [other, passed] of this.#answers) if (passed) this.#answers.delete(other);
    this.#answers.set(key, answer);
    return answer;
  }

  #lastOutput(printers: Printers) {
    const last = printers.at(-1);
    const showsErrors = last?.type === "Command" && last.redirects.some(({ operator }) => operator === ">&");
    return last?.type === "Command" && !showsErrors ? outputOf(this.argumentsOf(last)) : undefined;
  }

  #printsNames(printers: Printers, onlyFirstWords = false): boolean {
    const output = this.#lastOutput(printers);
    const fed = () => this.#inputs.get(printers.at(-1) as Command) ?? [];
    if (output === "input" || output === "first words")
      return this.#printsNames(fed(), onlyFirstWords || output === "first words");
    if (output === "led by names") return onlyFirstWords;
    return output === "files" ? !this.#hasFile(NAMED_LIKE_OPTION) : output !== undefined;
  }
}

function pipelineOf(script?: ParsedScript): Printers {
  const [only, ...others] = script?.commands ?? [];
  if (!only || others.length > 0) return [];
  return only.command.type === "Pipeline" ? only.command.commands : [only.command];
}
