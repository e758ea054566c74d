import type { Check } from "../crew/spec.ts";
import { clip } from "../text/clip.ts";
import type { Step } from "./schema.ts";
import { asText, nameOf, type Placeholder, partsOf, type Values, valueAt } from "./template.ts";

/** Linux refuses a longer variable. */
const MAX_VALUE_BYTES = 120_000;
const SLOT = "\0";
/** Programs that would run a value as code, as seen in the words before it. */
const RUNS_ITS_ARGUMENT =
  /(^|[\s/])(eval|let|ssh|trap|watch)\s|(^|[\s/])((ba|da|z|k)?sh|node|bun|deno|python[\d.]*|ruby|perl|php|pwsh)\s(.*\s)?(-[a-zA-Z]*[cepr]|--eval|--print|eval)[\s=]+Q*$/s;
const NO_PROGRAM_YET = /^\s*((\w+=\S*|if|then|else|elif|do|while|until|exec|env|command|time|!|\{)\s+)*Q*$/;

interface Slot {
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
      const fault = level.quote !== "\n" && faultOf(level, source[at - 1], unreadable);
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

function faultOf({ words }: Level, before: string | undefined, unreadable: string): string | undefined {
  if (unreadable) return `cannot be kept as text after ${unreadable}`;
  if (before === "\\" || before === "$") return `cannot be kept as text after ${before}`;
  if (NO_PROGRAM_YET.test(words)) return "would choose the program to run";
  return RUNS_ITS_ARGUMENT.test(words) ? "would be run as code" : undefined;
}

/** The values travel in variables, so the shell never parses them. */
export function checkOf({ run, retries, timeoutSeconds }: NonNullable<Step["check"]>, values: Values): Check {
  const slots = slotsIn(run);
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries({ CREW_INPUT: values.input, CREW_ITEM: values.item }))
    if (value !== undefined && fitsInVariable(asText(value))) variables[name] = asText(value);

  let count = 0;
  const pieces = partsOf(run).map((part) => {
    if (typeof part === "string") return { command: part, shown: part };
    const { quote, opensWord } = slots[count++] as Slot;
    const value = asText(valueAt(part, values));
    const subject = `The check cannot take ${nameOf(part)}, "${clip(value, 80)}":`;
    if (!fitsInVariable(value)) throw new Error(`${subject} it is too long or holds a NUL character.`);
    if (opensWord && /^--?[a-z]/i.test(value)) throw new Error(`${subject} it would be an option. Put -- before it.`);
    const name = `CREW_VALUE_${count}`;
    variables[name] = value;
    const closed = (word: string) => `${quote}${word}${quote}`.replaceAll("\n", "");
    return { command: closed(`"\${${name}}"`), shown: quoted(value, quote) };
  });
  const joined = (key: "command" | "shown") => pieces.map((piece) => piece[key]).join("");
  return { command: joined("command"), shown: clip(joined("shown"), 2000), variables, retries, timeoutSeconds };
}

function fitsInVariable(value: string): boolean {
  return !value.includes("\0") && Buffer.byteLength(value) <= MAX_VALUE_BYTES;
}

/** The child may run the command as it is shown, so that has to be safe too. */
function quoted(value: string, quote: string): string {
  if (/^[\w./-]+$/.test(value)) return value;
  return quote === "\n" ? "…" : `${quote}'${value.replaceAll("'", "'\\''")}'${quote}`;
}
