import { type ParameterExpansionPart, type ParsedScript, parse, type Word, type WordPart } from "unbash";
import { UNKNOWN, Unreadable } from "../action.ts";
import { expandGlob } from "../listing.ts";
import { escapeWildcards, wildcard } from "../wildcard.ts";
import type { SimulatedShell } from "./shell.ts";

const MAX_VALUE_CHARS = 1 << 20;
const LONGEST_TRIMMED = 1024;

interface Field {
  text: string;
  /** The same as a glob, with what was quoted escaped. */
  pattern: string;
  isGlob: boolean;
}

/** Runs the commands of a `$(…)` or the like, and returns what they print. */
export type Substitute = (node: WordPart, script?: ParsedScript) => string;

/** The shell's expansions: braces, tilde, parameters, substitutions, splitting and globs. */
export class Words {
  readonly #shell: SimulatedShell;
  readonly #substitute: Substitute;

  constructor(shell: SimulatedShell, substitute: Substitute) {
    this.#shell = shell;
    this.#substitute = substitute;
  }

  /** The arguments that a word becomes. */
  expand(word: Word): string[] {
    const shell = this.#shell;
    shell.spend();
    const alternatives = withoutFirstBrace(word);
    if (alternatives) return alternatives.flatMap((alternative) => this.expand(alternative));
    return this.#fields(word, true).flatMap(({ text, pattern, isGlob }) => {
      const { cwd, globsHidden = false, remote } = shell.scope;
      const matches = isGlob && !remote ? expandGlob(pattern, cwd, globsHidden, () => shell.spend()) : [];
      for (const match of matches) shell.swept.set(match, "glob");
      return matches.length > 0 ? matches : [text];
    });
  }

  /** A word as one string, as in an assignment. */
  text(word: Pick<Word, "text" | "value" | "parts">): string {
    return this.#fields(word, false)
      .map(({ text }) => text)
      .join(" ");
  }

  #fields(word: Pick<Word, "text" | "value" | "parts">, splits: boolean): Field[] {
    const fields: Field[] = [];
    let open: Field | undefined;
    const add = (text: string, isGlob = false) => {
      if (!open) {
        open = { text: "", pattern: "", isGlob: false };
        fields.push(open);
      }
      open.text += text;
      if (splits) open.pattern += isGlob ? text : escapeWildcards(text);
      open.isGlob ||= isGlob;
      if (open.text.length > MAX_VALUE_CHARS) throw new Unreadable("a value in it grows too large");
    };
    const addEach = (values: readonly string[], isQuoted: boolean) => {
      for (const [index, value] of values.entries()) {
        if (index > 0) open = undefined;
        if (value || isQuoted) add(value, !isQuoted && /[*?]/.test(value));
      }
    };
    const visit = (part: WordPart, isQuoted: boolean): void => {
      if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted") add(part.value);
      else if (part.type === "Glob" || part.type === "ExtendedGlob" || part.type === "BraceExpansion") {
        // The substitutions inside a pattern run too.
        if ("parts" in part && part.parts) this.text({ text: part.text, value: part.text, parts: part.parts });
        add(part.text, part.type !== "BraceExpansion");
      } else if (part.type === "DoubleQuoted" || part.type === "LocaleString") {
        if (part.parts.length === 0) add("");
        for (const child of part.parts) visit(child, true);
      } else {
        const values = this.#values(part);
        if (isQuoted || !splits) addEach(values, true);
        else addEach(values.join(" ").split(/[ \t\n\0]+/), false);
      }
    };

    const parts = word.parts ?? [{ type: "Literal", text: word.text, value: word.value, pos: 0, end: 0 }];
    for (const [index, part] of parts.entries()) {
      const tilde = index === 0 && part.type === "Literal" ? /^~([\w.+-]*)(?=\/|$)/.exec(part.text) : null;
      if (tilde && part.type === "Literal") add(this.#tilde(tilde[1] ?? "") + part.value.slice(tilde[0].length));
      else visit(part, false);
    }
    return fields;
  }

  #tilde(user: string): string {
    const { home } = this.#shell.context;
    const variable = { "": "HOME", "+": "PWD", "-": "OLDPWD" }[user];
    if (typeof variable === "string") return this.#shell.variable(variable)?.[0] ?? home;
    return home.endsWith(`/${user}`) ? home : `/home/${user}`;
  }

  #values(part: WordPart): string[] {
    if (part.type === "SimpleExpansion") {
      const values = this.#shell.variable(part.text.slice(1)) ?? [""];
      return /[@*]/.test(part.text) ? values : [values[0] ?? ""];
    }
    if (part.type === "ParameterExpansion") return this.#parameter(part);
    return [this.#substitute(part, "script" in part ? part.script : undefined)];
  }

  #parameter({ parameter, prefix, index, operation }: ParameterExpansionPart): string[] {
    const all = this.#shell.variable(parameter);
    const position = index ? this.text(index) : /^[@*]$/.test(parameter) ? "@" : "0";
    const values = /^[@*]$/.test(position) ? (all ?? []) : [all?.[Number(position)] ?? (all ? UNKNOWN : "")];
    if (prefix) return prefix === "!" ? (this.#shell.variable(values[0] ?? "") ?? [UNKNOWN]) : [UNKNOWN];
    if (!operation) return values;

    if (operation.type === "Default") {
      const operand = this.text(operation.operand);
      const isSet = operation.operator.startsWith(":") ? values.join("") !== "" : all !== undefined;
      if (operation.operator.endsWith("+")) return [isSet ? operand : ""];
      if (isSet) return values;
      // The shell stops here when the value is empty, so whatever runs has some other value.
      if (operation.operator.endsWith("?")) return [UNKNOWN];
      if (operation.operator.endsWith("=")) this.#shell.scope.variables.set(parameter, [operand]);
      return [operand];
    }
    if (operation.type === "Remove") {
      const matches = wildcard(this.text(operation.operand));
      return values.map((value) => trimmed(value, operation.operator, matches));
    }
    if (operation.type === "Replace") {
      const [from, to] = [this.text(operation.pattern), this.text(operation.replacement)];
      if (operation.operator === "/" && !/[*?[]/.test(from))
        return values.map((value) => value.replace(from, () => to));
    }
    return [UNKNOWN];
  }
}

function trimmed(value: string, operator: string, matches: (text: string) => boolean): string {
  if (value.length > LONGEST_TRIMMED) return UNKNOWN;
  for (let step = 0; step <= value.length; step++) {
    const length = operator.length === 2 ? value.length - step : step;
    const cut = operator.startsWith("#") ? length : value.length - length;
    const [head, tail] = [value.slice(0, cut), value.slice(cut)];
    if (matches(operator.startsWith("#") ? head : tail)) return operator.startsWith("#") ? tail : head;
  }
  return value;
}

/** One word for each choice in the word's first `{a,b}`. Nothing where it has none. */
function withoutFirstBrace({ parts = [] }: Word): Word[] | undefined {
  const at = parts.findIndex(({ type }) => type === "BraceExpansion");
  const inside = parts[at]?.text.slice(1, -1);
  if (inside === undefined) return undefined;
  const choices = [""];
  let depth = 0;
  for (const character of inside) {
    depth += Number(character === "{") - Number(character === "}");
    if (character === "," && depth === 0) choices.push("");
    else choices[choices.length - 1] += character;
  }
  const source = (list: readonly WordPart[]) => list.map(({ text }) => text).join("");
  const [before, after] = [source(parts.slice(0, at)), source(parts.slice(at + 1))];
  // A range such as {1..500} is as harmless as any one of its members.
  const words = (choices.length > 1 ? choices : [UNKNOWN]).map((choice) => before + choice + after);
  const command = parse(`: ${words.join(" ")}`).commands[0]?.command;
  return command?.type === "Command" ? command.args.filter((arg) => arg.type === "Word") : [];
}
