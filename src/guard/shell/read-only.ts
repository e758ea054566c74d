import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { parseGit, parseOptions } from "./options.ts";

/** No argument makes one of these change anything, so their arguments may be computed. */
const HARMLESS = new Set(
  `cat head tail ls wc grep egrep fgrep echo pwd cd basename dirname realpath readlink stat du df diff cmp comm cut tr nl tac
  rev paste column fold jq which whoami id uname true false seq od strings md5sum sha1sum sha256sum shasum`.split(
    /\s+/,
  ),
);
const GIT_LOOKS = new Set(
  `status log show diff blame grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base name-rev show-ref
  for-each-ref diff-tree check-ignore count-objects cherry range-diff`.split(/\s+/),
);
const LISTING_FLAGS =
  /^(-[alrvn]+\d*|--(all|list|remotes|verbose|show-current|(no-)?(merged|contains)|points-at|sort=.*|format=.*))$/;
const PLAIN_NODES = new Set(
  `Script Statement CompoundList Pipeline AndOr Subshell BraceGroup If Elif Negation Word Literal Glob SingleQuoted
  DoubleQuoted SimpleExpansion CommandExpansion BraceExpansion HereString FileDescriptor`.split(/\s+/),
);

type ArgumentCheck = (args: string[]) => boolean;

const without =
  (pattern: RegExp): ArgumentCheck =>
  (args) =>
    !args.some((arg) => pattern.test(arg));

const git: ArgumentCheck = (args) => {
  const { verb, rest } = parseGit(args);
  const own = args.slice(0, args.indexOf(verb));
  if (own.some((arg) => arg.startsWith("-") && !/^(-C|-P|--no-pager|--no-optional-locks)$/.test(arg))) return false;
  if (!without(/^--(ou|op|ext|textc|filters)|^-\w*O/)(rest.filter((arg) => !/^--(extended-regexp|ours)$/.test(arg))))
    return false;
  if (verb === "branch" || verb === "tag") {
    const lists = rest.some((arg) => /^(-l|--(list|(no-)?(merged|contains)|points-at))$/.test(arg));
    return rest.every((arg) => (arg.startsWith("-") ? LISTING_FLAGS.test(arg) : lists));
  }
  if (verb === "stash" || verb === "worktree") return /^(list|show)$/.test(rest[0] ?? "");
  if (verb === "remote") return rest.every((arg) => arg === "-v") || rest[0] === "get-url";
  if (verb === "reflog") return without(/^(expire|delete|drop|write)$/)(rest);
  if (verb === "config") return /^(--get(-all|-regexp)?|--list|-l|get|list)$/.test(rest[0] ?? "");
  return GIT_LOOKS.has(verb);
};

/** These only look, unless an argument says otherwise. So every argument must be spelt out. */
const CHECKED = new Map<string, ArgumentCheck>(
  Object.entries({
    git,
    rg: without(/^--(pre|hostname-bin)/),
    find: without(/^-(delete|exec|ok|fprint|fls)/),
    tree: without(/^-\w*[oR]/),
    file: without(/^-\w*C|^--co/),
    sort: without(/^-\w*o|^--(o|co)/),
    printf: without(/^-v/),
    test: without(/^-[vR]$/),
    "[": without(/^-[vR]$/),
    date: (args) => args.every((arg) => /^(\+|-u$|-I)/.test(arg)),
    uniq: (args) => parseOptions(args, "-f -s -w").operands.length < 2,
    sed(args) {
      const [script = "", ...files] = args.filter((arg) => !/^-[nEr]+$/.test(arg));
      const address = String.raw`(\d+|\$|/[^/\\]*/)`;
      const command = new RegExp(String.raw`^\s*(${address}(,\+?${address})?)?([pdq=]|s/[^/\\]*/[^/\\]*/[gip]*)\s*$`);
      return without(/^-/)(files) && script.split(";").every((part) => command.test(part));
    },
    xargs: (args) =>
      HARMLESS.has(parseOptions(args, "-I -n -P -L -d", true).operands[0] ?? "") &&
      without(/^--|^-\w*[aEeils]/)(
        args.slice(
          0,
          args.findIndex((arg) => HARMLESS.has(arg)),
        ),
      ),
  } satisfies Record<string, ArgumentCheck>),
);

/** The part of a command that keeps it from being shown to change nothing. Nothing where it is read-only. */
export function whatMayWrite(source: string): string | undefined {
  return firstUnfit(source, onlyLooks);
}

/** The first part that is a command which does not fit, or that could write a file or change what a name runs. */
export function firstUnfit(
  source: string,
  fits: (command: Command) => boolean,
  alsoPlain: string[] = [],
): string | undefined {
  let culprit: string | undefined;
  const visit = (node: SyntaxNode): void => {
    if (culprit) return;
    if (node.type === "Command" ? fits(node) : alsoPlain.includes(node.type) || isPlain(node))
      forEachChild(node, visit);
    else culprit = source.slice(node.pos, node.end) || source;
  };
  visit(parse(source));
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

function onlyLooks({ name, args }: Command): boolean {
  if (!name || !isSpeltOut(name)) return false;
  if (HARMLESS.has(name.value)) return true;
  const words = args.filter((arg): arg is Word => arg.type === "Word" && isSpeltOut(arg));
  return words.length === args.length && (CHECKED.get(name.value)?.(words.map(({ value }) => value)) ?? false);
}

/** A glob counts where it cannot come to start with a dash. */
export function isSpeltOut({ parts = [] }: Word): boolean {
  return parts.every((part, index) => {
    if (part.type === "DoubleQuoted") return part.parts.every(({ type }) => type === "Literal");
    if (part.type === "Glob") return index > 0 && /^[\w./]/.test(parts[0]?.text ?? "");
    return part.type === "Literal" || part.type === "SingleQuoted";
  });
}
