import { type Command, parse, type SyntaxNode } from "unbash";
import { codeIn, programName, runsItsInput, unwrapped } from "./check-programs.ts";
import { nameOf, type Placeholder, partsOf, placeholdersIn } from "./template.ts";

/** While the check is parsed, each placeholder is its number between two NULs. */
const MARK = /\0(\d+)\0/g;
const AS_PROGRAM = "would choose the program to run";
const AS_CODE = "would be run as code";

export interface Slot {
  placeholder: Placeholder;
  /** The quote that is open there, or a line end for a comment. */
  quote: string;
  /** Whether a value that begins with a dash would be read as an option. */
  opensWord: boolean;
}

/** Finds how each placeholder of a check is quoted. Throws where its value could not stay text. */
export function slotsIn(template: string): Slot[] {
  let count = 0;
  const source = partsOf(template)
    .map((part) => (typeof part === "string" ? part.replaceAll("\0", " ") : `\0${count++}\0`))
    .join("");
  if (count === 0) return [];
  const script = parse(source);
  // What is in no word is in a comment, or in PowerShell that bash cannot parse.
  const isBroken = Boolean(script.errors?.length);
  const slots = placeholdersIn(template).map((placeholder) => ({ placeholder, quote: "\n", opensWord: isBroken }));
  const slotsAt = (text: string) => [...text.matchAll(MARK)].flatMap(([, index]) => slots[Number(index)] ?? []);
  const textOf = ({ pos, end }: SyntaxNode) => source.slice(pos, end);
  const refuse = (text: string, fault: string) => {
    const [slot] = slotsAt(text).filter(({ quote }) => fault !== AS_CODE || quote !== "\n");
    if (slot) throw new Error(`${nameOf(slot.placeholder)} ${fault}. Scripts can read $CREW_INPUT and $CREW_ITEM.`);
  };
  /** Whether `text` uses a variable that the check itself sets, perhaps to a value. */
  const usesOwnVariable = (text: string) =>
    [...text.matchAll(/\$\{?(\w+|[@*])/g)].some(
      ([, name = ""]) => /^([\d_@*]|REPLY)/.test(name) || new RegExp(`(?<![\\w$]|\\$\\{)${name}\\b`).test(source),
    );

  function checkCommand(command: Command, upstream: string): void {
    const args = [command.name ?? [], command.suffix].flat().filter((it) => /^(Word|Assignment)$/.test(it.type));
    const words = args.map((arg) => (arg.type === "Word" ? arg.value : textOf(arg)));
    const [program = ""] = unwrapped(words);
    if (program.startsWith("\0")) refuse(program, AS_PROGRAM);
    refuse(codeIn(words).join(" "), AS_CODE);
    const before = source.slice(0, command.pos);
    if (program === "eval" || (/^\$\{?[\w@*]+\}?$/.test(program) && usesOwnVariable(program))) refuse(before, AS_CODE);
    const input = [upstream, ...command.suffix.filter(({ type }) => type === "HereString").map(textOf)].join("");
    if (input && runsItsInput(words)) refuse(before + input, AS_CODE);
    if (programName(program) === "xargs") refuse(usesOwnVariable(input) ? before + input : input, AS_CODE);
    const dashes = words.indexOf("--");
    for (const word of dashes === -1 ? [] : words.slice(dashes))
      if (word.startsWith("\0")) (slotsAt(word)[0] as Slot).opensWord = false;
  }

  function visit(node: SyntaxNode, outerQuote: string, upstream: string): void {
    const unsafe = unsafeSyntaxOf(node);
    if (unsafe) refuse(textOf(node), `cannot be kept as text in ${unsafe}`);
    const quote = QUOTES[node.type] ?? outerQuote;
    const children = Object.values(node)
      .flat()
      .filter((child): child is SyntaxNode => typeof child?.type === "string");
    if (children.length === 0 && "text" in node) {
      for (const slot of slotsAt(node.text)) Object.assign(slot, { quote, opensWord: false });
      for (const [text, sign] of node.text.matchAll(/([\\$])\0\d+\0/g))
        refuse(text, `cannot be kept as text after ${sign}`);
    }
    for (const child of children) {
      const piped = node.type === "Pipeline" ? source.slice(node.pos, child.pos) : "";
      visit(child, quote, upstream + piped);
    }
    if (node.type === "Word" && node.value.startsWith("\0") && source[node.pos - 1] !== "=")
      (slotsAt(node.value)[0] as Slot).opensWord = true;
    if (node.type === "Command") checkCommand(node, upstream);
  }

  // The parser fills in a word's parts on demand, and its JSON form has them all.
  visit(JSON.parse(JSON.stringify(script)), "", "");
  for (const [call] of isBroken ? source.matchAll(/(^|[;&|({])\s*["']?\0\d+\0/gm) : []) refuse(call, AS_PROGRAM);
  return slots;
}

const QUOTES: Partial<Record<SyntaxNode["type"], string>> = {
  Script: "",
  SingleQuoted: "'",
  DoubleQuoted: '"',
  LocaleString: '"',
};

/** Names the syntax in which bash would evaluate a value, or in which our quotes would not hold. */
function unsafeSyntaxOf(node: SyntaxNode): string | undefined {
  if (node.type.startsWith("Arithmetic") && node.type !== "ArithmeticFor") return "arithmetic";
  if (node.type === "HereDocBody" || node.type === "HereDocDelimiter") return "a here-document";
  // Bash expands the target of `>&` a second time.
  if (node.type === "Redirect" && node.operator === ">&") return "the target of >&";
  if (node.type === "AnsiCQuoted") return "$'…'";
  if (node.type === "ParameterExpansion") return "a parameter expansion";
  if (node.type === "CommandExpansion" && node.text.startsWith("`")) return "backquotes";
  if (node.type === "Assignment" && /^\w+\[[^\]]*\0|^\w+\+?=\(.*\[[^\]]*\0/s.test(node.text)) return "an index";
  const isTest = node.type === "TestUnary" || node.type === "TestBinary";
  return isTest && /^-(v|eq|ne|[lg][te])$/.test(node.operator) ? `[[ ${node.operator} ]]` : undefined;
}
