// Reads source by its indentation and keywords, in any language. What it makes is tried on its author's code before use.

/** What one solution has and another lacks. */
export interface PrivateNames {
  names: Set<string>;
  /** Files, by their names without folder or ending. */
  modules: Set<string>;
}

const DECLARATIONS = [
  /\b(?:function\*?|def|class|fn|struct|enum|trait|interface|func(?: \([^)\n]*\))?) +(\w+)/g,
  /^(?:export |pub )?(?:const|let|var|static|type) +(\w+)/gm,
  /^(\w+)(?:: [^=\n]+)? = /gm,
  /\b(?:exports|this|self)\.(\w+) = /g,
  /^[ \t]+(?:static |async |get )*(?!(?:if|for|while|switch|catch|function)\b)(\w+)\([^()\n]*\)(?:: [^{\n]+)? \{/gm,
];
const LOCAL = /\b(?:const|let|var|function|def|class) +(\w+)\b(?! *= *(?:await +)?(?:require|import)\()/g;
const MISSING =
  /export named|exported member|is not (?:a function|a constructor|defined)|cannot (?:import name|find)|no attribute|not have the attribute|undefined[: ]|no method named|is private/i;
const IMPORT = /^\s*(?:import|from|use)\b|^\s*(?:const|let|var)\b[^=]*=\s*(?:await\s+)?(?:require|import)\(/;
const GROUP = /^\s*(?:describe|suite|context|class|mod)\b/;
const DECORATOR = /^\s*(?:@|#\[)/;
const CLOSER = /^\s*[)\]}.]/;
/** Comments, and strings that hold a sentence. A string of one word may be a name, as in a mock's target. */
const PROSE = /"[^"\n]{0,500}"|'[^'\n]{0,500}'|\/\/.*|#(?!\[).*/g;

export const wordsIn = (text: string) => new Set(text.match(/\w+/g));
const captured = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, name = ""]) => name);

export function declaredIn(source: string): Set<string> {
  return new Set(DECLARATIONS.flatMap((pattern) => captured(source, pattern)));
}

export const localsIn = (source: string) => new Set(captured(source, LOCAL));

/** The words on those lines of a test run that say that something does not exist. */
export function missingIn(output: string): Set<string> {
  const lines = output.split("\n").filter((line) => MISSING.test(line));
  return wordsIn(lines.join("\n"));
}

/** A test file without the tests and imports that use the names. */
export function withoutNames(source: string, { names, modules }: PrivateNames): string {
  // What a removed statement has defined is gone too.
  const gone = new Set(names);
  const usesName = (text: string) => {
    const code = text.replace(PROSE, (prose) => (/^["']\S*$/.test(prose) ? prose : ""));
    return [...wordsIn(code)].some((word) => gone.has(word));
  };
  const usesModule = (text: string) =>
    captured(text, /\b(?:from|import|require|use)\b[ (]*["']?([\w./:-]+)/g).some((path) =>
      path.split(/[/.:]+/).some((part) => modules.has(part)),
    );

  function prunedImport(text: string): string[] {
    if (usesModule(text)) {
      const bound = text.replace(/["'].*["']|^\s*from \S+|\b(?:import|from|use|const|let|var|as|await|require)\b/g, "");
      for (const word of wordsIn(bound)) gone.add(word);
      return [];
    }
    const rest = text.replace(/["'].*["']|(\w+)(?:(?: +as +|: +)(\w+))? *,?/g, (whole, name, alias) => {
      if (!gone.has(name)) return whole;
      gone.add(alias ?? name);
      return "";
    });
    return /\bimport[\s()]*(?:from\b.*|#.*)?$|::;/.test(rest.trimEnd()) ? [] : [rest.replace(/, *(?=\s*$)/, "")];
  }

  function pruned(block: string[]): string[] {
    const text = block.join("\n");
    if (!usesName(text) && !usesModule(text)) return block;
    if (IMPORT.test(text)) return prunedImport(text);
    const start = block.findIndex((line) => !DECORATOR.test(line)) + 1;
    const head = block[start - 1] ?? "";
    const end = block.findLastIndex((line) => line.trim() && indentOf(line) > indentOf(head)) + 1;
    if (!GROUP.test(head) || end <= start) {
      for (const name of localsIn(head)) gone.add(name);
      return [];
    }
    const body = blocksOf(block.slice(start, end)).flatMap(pruned);
    return body.some((line) => line.trim()) ? [...block.slice(0, start), ...body, ...block.slice(end)] : [];
  }

  return blocksOf(source.split("\n")).flatMap(pruned).join("\n");
}

const indentOf = (line: string) => line.search(/\S/);

/** Each statement with its decorators, the lines that are indented under it, and the line that closes it. */
function blocksOf(lines: string[]): string[][] {
  const depth = indentOf(lines.find((line) => line.trim()) ?? "");
  const blocks: string[][] = [];
  for (const line of lines) {
    const last = blocks.at(-1);
    const goesOn = !line.trim() || indentOf(line) > depth || CLOSER.test(line) || DECORATOR.test(last?.at(-1) ?? "");
    if (last && goesOn) last.push(line);
    else blocks.push([line]);
  }
  return blocks;
}
