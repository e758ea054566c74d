import { forEachChild, parse, type SyntaxNode, type Word } from "unbash";

const PLAIN_NODES = new Set(
  `Script Statement CompoundList Pipeline AndOr Subshell BraceGroup If Elif Negation Word Literal Glob SingleQuoted
  DoubleQuoted SimpleExpansion CommandExpansion BraceExpansion HereString FileDescriptor`.split(/\s+/),
);

/**
 * The first part of a command that does not fit. Where `fits` has no answer, a part fits unless it could run a command,
 * write a file or change what a name runs.
 */
export function firstUnfit(
  source: string,
  fits: (node: SyntaxNode) => boolean | undefined,
  tree: SyntaxNode = parse(source),
): string | undefined {
  let culprit: string | undefined;
  const visit = (node: SyntaxNode): void => {
    if (culprit) return;
    if (fits(node) ?? isPlain(node)) forEachChild(node, visit);
    else culprit = source.slice(node.pos, node.end) || source;
  };
  visit(tree);
  return culprit;
}

function isPlain(node: SyntaxNode): boolean {
  switch (node.type) {
    case "Script":
      return !node.errors?.length && node.source === undefined;
    case "Statement":
      return !node.background;
    case "For":
      // An upper-case variable, such as PATH, can change what a name runs.
      return /^[a-z]\w*$/.test(node.name.value) && node.name.value !== "path";
    case "ParameterExpansion":
      return !node.prefix && !node.index && (!node.operation || node.operation.type === "Remove");
    case "ProcessSubstitution":
      return node.operator === "<";
    case "Redirect": {
      const target = node.target?.text ?? "";
      if (node.operator === "<") return !target.includes("/dev/");
      return target === "/dev/null" || (node.operator === ">&" && /^[12]$/.test(target));
    }
    default:
      return PLAIN_NODES.has(node.type);
  }
}

/** A glob counts where it cannot come to start with a dash. */
export function isSpeltOut({ parts = [] }: Word): boolean {
  return parts.every((part, index) => {
    if (part.type === "DoubleQuoted") return part.parts.every(({ type }) => type === "Literal");
    if (part.type === "Glob") return index > 0 && /^[\w./]/.test(parts[0]?.text ?? "");
    return part.type === "Literal" || part.type === "SingleQuoted";
  });
}
