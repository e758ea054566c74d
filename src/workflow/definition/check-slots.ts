import { nameOf, type Placeholder, partsOf } from "./template.ts";

const SLOT = "\0";

const WRAPPER = String.raw`\w+=\S*|if|then|else|elif|do|while|until|exec|env|command|time|timeout|nice|nohup|sudo|npx|!|\{|-\S*|[\d.]+[smh]?`;
const NO_PROGRAM_YET = new RegExp(String.raw`^\s*((${WRAPPER})\s+)*Q*$`);
const SHELL = String.raw`(ba|da|z|k)?sh|pwsh|python[\d.]*`;
const SCRIPTING = "node|bun|deno|ruby|perl|php";
/** The words before a value that its program would run as code. */
const BEFORE_CODE = [
  String.raw`(eval|let|ssh|trap|watch|declare|read|unset)\s.*`,
  String.raw`(${SHELL})\s(.*\s)?-[a-zA-Z]*c\s+\S*`,
  String.raw`(${SCRIPTING})\s(.*\s)?(-[a-zA-Z]*[eEpr]|--eval|--print|eval)[\s=]+\S*`,
  String.raw`([gm]?awk|sed)\s+((-[Fv]\s+\S+|-(?![Fv]\s)\S+)\s+)*Q*`,
  String.raw`(test|\[|printf)\s(.*\s)?-v\s+\S*`,
].map((words) => new RegExp(String.raw`(^|[\s/])${words}$`, "s"));
/** Whatever follows a value and may take it from a pipe or a variable, to run it. */
const AFTER_CODE = new RegExp(
  String.raw`\|\s*(\S*/)?(xargs\b|(${SHELL}|${SCRIPTING})(\s+-\w?)*\s*($|[;&|)\n]))|[;&|\n]\s*(eval\b|"?\$\{?\w+\}?"?(\s|$))`,
);

export interface Slot {
  placeholder: Placeholder;
  quote: string;
  /** Whether a value that begins with a dash would be read as an option. */
  opensWord: boolean;
}

/** A command, or a `$(…)` within one, as far as it has been read. */
interface Level {
  quote: string;
  /** The present simple command, with `Q` for a character that is quoted or substituted. */
  words: string;
  wordIsEmpty: boolean;
}

/** Finds how each placeholder of a check is quoted. Throws where its value could not stay text. */
export function slotsIn(template: string): Slot[] {
  const parts = partsOf(template);
  const placeholders = parts.filter((part) => typeof part !== "string");
  const source = parts.map((part) => (typeof part === "string" ? part : SLOT)).join("");
  const outer: Level[] = [];
  const slots: Slot[] = [];
  let level: Level = { quote: "", words: "", wordIsEmpty: true };
  let unreadable = "";

  for (let at = 0; at < source.length; at++) {
    const character = source[at] as string;
    const ahead = source.slice(at, at + 3);
    const placeholder = placeholders[slots.length] as Placeholder;
    if (character === SLOT) {
      const fault = level.quote !== "\n" && faultOf(level, source[at - 1], source.slice(at), unreadable);
      if (fault) throw new Error(`${nameOf(placeholder)} ${fault}. Scripts can read $CREW_INPUT and $CREW_ITEM.`);
      slots.push({ placeholder, quote: level.quote, opensWord: level.wordIsEmpty && !/\s--\s/.test(level.words) });
      extend(level, "Q");
    } else if (character === level.quote) level.quote = "";
    else if (level.quote === "'") extend(level, "Q");
    else if (character === "\\" && source[at + 1] !== SLOT) extend(level, source[++at] === "\n" ? " " : "Q");
    else if (/^(`|\$\(\(|\$\[)/.test(ahead) || (!level.quote && /^(<<[^<]|\(\(|\[\[|\$')/.test(ahead)))
      unreadable ||= ahead.replace(/(?<=.)[^<([']*$/s, "");
    else if (ahead.startsWith("${") && /^[^}]*\0/.test(source.slice(at))) unreadable ||= "${";
    else if (ahead.startsWith("$(") || (character === "(" && !level.quote)) {
      if (character === "$") at++;
      extend(level, "Q");
      outer.push(level);
      level = { quote: "", words: "", wordIsEmpty: true };
    } else if (level.quote) extend(level, "Q");
    else if (character === ")") level = outer.pop() ?? level;
    else if (character === "'" || character === '"') level.quote = character;
    else if (character === "#" && level.wordIsEmpty) level.quote = "\n";
    else if (/[;|\n]/.test(character) || (character === "&" && !/[<>]/.test(source[at - 1] ?? "")))
      Object.assign(level, { words: "", wordIsEmpty: true });
    else extend(level, character);
    if (character === "\n" && !level.quote && source[at - 1] !== "\\")
      Object.assign(level, { words: "", wordIsEmpty: true });
  }
  return slots;
}

function extend(level: Level, character: string): void {
  level.words += character;
  level.wordIsEmpty = /\s/.test(character);
}

function faultOf({ words }: Level, before: string | undefined, after: string, unreadable: string): string | undefined {
  if (unreadable) return `cannot be kept as text after ${unreadable}`;
  if (before === "\\" || before === "$") return `cannot be kept as text after ${before}`;
  if (NO_PROGRAM_YET.test(words)) return "would choose the program to run";
  return BEFORE_CODE.some((pattern) => pattern.test(words)) || AFTER_CODE.test(after)
    ? "would be run as code"
    : undefined;
}
