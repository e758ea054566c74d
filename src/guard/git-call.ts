import { type ProgramRun, UNKNOWN } from "./action.ts";
import { absolute } from "./paths.ts";
import { currentBranch } from "./repository.ts";
import { type ParsedOptions, parseGit, parseOptions } from "./shell/options.ts";

const VALUED = "-b -B -e -m -o -s --source --exclude --push-option --repo --orphan --conflict --pathspec-from-file";
/** Git takes any start of a long option that fits no other. */
const SPELT_OUT =
  "--force --hard --merge --discard-changes --delete --mirror --prune --worktree --staged --dry-run --pathspec-from-file".split(
    " ",
  );

export interface GitCall {
  verb: string;
  options: ParsedOptions;
  /** Where it works. */
  folder: string;
  /** Those given with `-c`. */
  settings: string[];
  /** Whether it names a repository other than its folder's. */
  hasGitDir: boolean;
  /** The branch that an earlier part of the command switched to. */
  branch?: string;
}

/** Nothing for another program, and for a dry run. */
export function gitCallOf({ name, args, cwd, branch }: ProgramRun): GitCall | undefined {
  if (name !== "git" && !name.startsWith("git-")) return undefined;
  const { folders, verb, rest, own } = parseGit(name === "git" ? args : [name.slice("git-".length), ...args]);
  const spelt = rest.map((arg) =>
    arg.replace(/^--[\w-]{2,}/, (start) => SPELT_OUT.find((option) => option.startsWith(start)) ?? start),
  );
  const options = parseOptions(spelt, verb === "switch" ? "-c -C" : VALUED);
  if (options.has("--dry-run --help -h") || (verb === "push" && options.has("-n"))) return undefined;
  const folder = folders.reduce(absolute, cwd);
  return { verb, options, folder, settings: own.values("-c"), hasGitDir: own.has("--git-dir"), branch };
}

export const shortName = (ref: string): string => ref.replace(/^(refs\/)?heads\//, "");

export interface PushTarget {
  /** The remote's branch or tag. Absent where it cannot be told, or stands for many. */
  name?: string;
  /** Whether what is there is overwritten or deleted. */
  isForced: boolean;
}

export function pushTargetsOf({ options, folder, branch }: GitCall): PushTarget[] {
  const isForced = options.has("-f --force --force-with-lease -d --delete");
  if (options.has("--mirror --prune")) return [{ isForced: true }];
  if (options.has("--all --branches")) return [{ isForced }];
  return (options.operands.length > 1 ? options.operands.slice(1) : ["HEAD"]).map((refspec) => {
    const named = shortName(refspec.replace(/^.*:|^\+/, ""));
    const name = /^(HEAD|@)$/.test(named) ? (branch ?? currentBranch(folder)) : named;
    const isKnown = name && name !== UNKNOWN && !name.includes("*");
    return { name: isKnown ? name : undefined, isForced: isForced || /^[+:]/.test(refspec) };
  });
}
