import { parseGit, parseOptions } from "../options.ts";
import { ANYTHING } from "./arguments.ts";

/**
 * `names` are such as commits and branches, none of which starts with a dash. `input` is some of the lines that it is fed,
 * and `first words` the start of each.
 */
type Output = "number" | "names" | "files" | "input" | "led by names" | "first words";

const SELECTS = String.raw`-\d+|-n\d*|--(all|reverse|first-parent|no-merges|merges|(since|until|author|grep|max-count|sort|diff-filter)=.*)|--`;
const REVISIONS = new RegExp(
  String.raw`^(${SELECTS}|-[qsl]|--(short(=\d+)?|abbrev(-ref|=\d+)|verify|quiet|show-(toplevel|current)|git-dir|tags|always|list|fork-point|no-patch|(format|pretty)=(t?format:)?(%[hHpP]|%\(refname(:short)?\))))$`,
);
const FILES = new RegExp(
  `^(${SELECTS}|-[zcmodrl]+|--(name-only|cached|staged|modified|others|exclude-standard|relative))$`,
);

function outputOfGit(args: string[]): Output | undefined {
  const { verb, rest } = parseGit(args);
  const flags = rest.filter((arg) => arg.startsWith("-"));
  const hasFormat = flags.some((flag) => /^--(format|pretty)=/.test(flag));
  if (verb === "rev-list" && flags.includes("--count")) return "number";
  if (
    verb === "log" &&
    flags.includes("--oneline") &&
    flags.every((flag) => new RegExp(`^(${SELECTS}|--oneline)$`).test(flag))
  )
    return "led by names";
  if (
    verb === "ls-files" ||
    (/^(diff|ls-tree)$/.test(verb) && flags.includes("--name-only")) ||
    (verb === "grep" && flags[0] === "-l")
  )
    return flags.every((flag) => FILES.test(flag)) ? "files" : undefined;
  const namesRevisions =
    /^(rev-parse|rev-list|merge-base|describe|symbolic-ref|remote)$/.test(verb) ||
    (verb === "tag" && !flags.some((flag) => flag.startsWith("-n"))) ||
    (/^(log|branch|for-each-ref)$/.test(verb) && (hasFormat || flags.includes("--show-current")));
  // It prints back an option that it does not know.
  const echoes =
    verb === "rev-parse" && flags.some((flag) => /^(-[\dnsl]|--(?!short|abbrev|verify|quiet|show|git-dir))/.test(flag));
  return namesRevisions && !echoes && flags.every((flag) => REVISIONS.test(flag)) ? "names" : undefined;
}

/** What kind of thing a command prints. Nothing where it could be any text. */
export function outputOf([name = "", ...args]: string[]): Output | undefined {
  if (args.some((arg) => arg.includes(ANYTHING) || /\s-|\\/.test(name === "echo" || name === "git" ? arg : "")))
    return undefined;
  const hasOnly = (flags: RegExp) => args.every((arg) => !arg.startsWith("-") || flags.test(arg));
  const { operands, has } = parseOptions(args, name === "sort" ? "-k -t" : /^(head|tail)$/.test(name) ? "-n" : "");
  const when = (condition: boolean, output: Output) => (condition ? output : undefined);
  switch (name) {
    case "git":
      return outputOfGit(args);
    case "gh":
      return when(
        / --json (number|databaseId) (-q|--jq) \.(\[\d*\]\.)?\1$/.test(args.join(" ")) && args[0] !== "api",
        "names",
      );
    case "cut":
    case "awk":
      return when(/^(-d -f1|\{ ?print \$1 ?\})$/.test(args.join("")), "first words");
    case "wc":
      return when(operands.length === 0 && args.length === 1, "number");
    case "pwd":
    case "whoami":
    case "seq":
    case "echo":
      return when(hasOnly(/^$/) && !/[*?[]/.test(args.join()), "names");
    case "dirname":
    case "realpath":
    case "ls":
      return when(hasOnly(/^-[1aAdtrS]+$/), "files");
    case "find":
      return when(!args.some((arg) => /^-(f?printf|f?ls|exec|ok|files0)/.test(arg)), "files");
    case "fd":
      return when(hasOnly(/^-[etdHI0]$/), "files");
    case "grep":
    case "rg":
      if (has("-l --files-with-matches --files"))
        return when(hasOnly(/^-[rRliEFwgt]+$|^--(files|include|exclude|glob|type)/), "files");
      return when(name === "grep" && operands.length === 1 && hasOnly(/^-[viEFwx]+$/), "input");
    case "head":
    case "tail":
    case "sort":
    case "uniq":
    case "tac":
      return when(operands.length === 0 && hasOnly(/^-(\d+|n\d*|[urnV]+)$/), "input");
    default:
      return undefined;
  }
}
