import { type Action, type ProgramRun, UNKNOWN, type Write } from "../action.ts";
import { isScratch } from "../call-context.ts";
import { type GitCall, gitCallOf } from "../git-call.ts";
import { isDerived } from "../listing.ts";
import { absolute, dirname, exists, isFolder, isWithin, real } from "../paths.ts";
import { type ChangedFile, changedFiles, hasBranch, hasUnwatchedFiles, repositoryOf } from "../repository.ts";
import { restorationBy } from "./fed-by-git.ts";
import type { Rule, RuleContext } from "./rule.ts";

/** What a git command throws away. */
interface Discard {
  /** `unstaged`: it restores from the index. `tracked`: from a commit. `ignored`: untracked files, ignored ones too. */
  takes: "unstaged" | "tracked" | "untracked" | "ignored";
  /** Empty: the whole tree. */
  pathspecs: string[];
}

const EVERY_CHANGE: Discard = { takes: "tracked", pathspecs: [] };
const PRINTS_REVISIONS = /^(rev-parse|rev-list|describe|merge-base|tag|branch|symbolic-ref|for-each-ref|log|remote)$/;
/** After one of these, the status that git gives now no longer holds. */
const CHANGES_STATUS = /^(reset|stash|rm|apply|cherry-pick|update-index)$/;

const runsIn = ({ actions }: RuleContext) => actions.filter((action) => action.kind === "run");

/** Whether a computed word is taken for a list of files. It is, unless the call asks git for revisions and nothing else. */
function computesPaths(at: RuleContext): boolean {
  const printers = runsIn(at).filter(({ isCaptured }) => isCaptured);
  const asked = printers.flatMap((run) => gitCallOf(run) ?? []);
  if (asked.length === 0) return printers.some(({ name }) => name !== "gh") || runsIn(at).some(isListRunner);
  return asked.some(({ verb, options }) => !PRINTS_REVISIONS.test(verb) || options.has("--name-only"));
}

const isListRunner = ({ name }: ProgramRun) => /^(xargs|parallel|find|fd|read|mapfile|readarray)$/.test(name);

function discardOfCheckout({ options, folder }: GitCall, at: RuleContext): Discard | undefined {
  const { operands, afterDashes } = options;
  if (options.has("--pathspec-from-file")) return EVERY_CHANGE;
  const isPath = (word: string) => {
    if (!word.includes(UNKNOWN))
      return /[*?[]|^:/.test(word) || (exists(absolute(folder, word)) && !hasBranch(folder, word));
    return isFolder(absolute(folder, dirname(word))) && computesPaths(at);
  };
  const [first = ""] = operands;
  const hasSource = afterDashes.length > 0 ? operands.length > afterDashes.length : first !== "" && !isPath(first);
  const pathspecs = afterDashes.length > 0 ? afterDashes : operands.slice(hasSource ? 1 : 0);
  if (pathspecs.length === 0) return options.has("-f --force") ? EVERY_CHANGE : undefined;
  if (options.has("-b -B --orphan -p --patch --ours --theirs -t --track") && !options.has("-f --force"))
    return undefined;
  // Without dashes, the first of several may be a file that has been deleted.
  return { takes: hasSource ? "tracked" : "unstaged", pathspecs: afterDashes.length > 0 ? pathspecs : operands };
}

function discardOf(call: GitCall, at: RuleContext): Discard | undefined {
  const { verb, options, folder } = call;
  const { operands } = options;
  const everyChangeIf = (condition: boolean) => (condition ? EVERY_CHANGE : undefined);
  switch (verb) {
    case "checkout":
      return discardOfCheckout(call, at);
    case "restore":
      if (options.has("-p --patch --ours --theirs") || (options.has("-S --staged") && !options.has("-W --worktree")))
        return undefined;
      return { takes: options.has("-S --staged -s --source") ? "tracked" : "unstaged", pathspecs: operands };
    case "rm": {
      // A folder is judged as any deletion of one is.
      const pathspecs = operands.filter((word) => !isFolder(absolute(folder, word)));
      const isForced = options.has("-f --force") && !options.has("--cached -n");
      return isForced && pathspecs.length > 0 ? { takes: "tracked", pathspecs } : undefined;
    }
    case "clean": {
      const subfolder = folder.slice(at.workspace.length);
      const isBuildOutput = (path: string) => !path.includes("..") && `${subfolder}/${path}`.split("/").some(isDerived);
      if (options.has("-n -i --interactive") || (operands.length > 0 && operands.every(isBuildOutput)))
        return undefined;
      return { takes: options.has("-x -X") ? "ignored" : "untracked", pathspecs: operands };
    }
    case "reset":
      return everyChangeIf(options.has("--hard --merge"));
    case "switch":
      return everyChangeIf(options.has("-f --force --discard-changes"));
    case "checkout-index":
      return options.has("-f --force") && !options.has("--prefix")
        ? { takes: "unstaged", pathspecs: operands }
        : undefined;
    case "read-tree":
      return everyChangeIf(options.has("--reset") && options.has("-u"));
    default:
      return undefined;
  }
}

/** Work that the status of this folder does not show. */
function discardsElsewhere({ verb, options }: GitCall): boolean {
  const [what = "", target = ""] = options.operands;
  if (verb === "stash") return what === "clear";
  if (!options.has("-f --force")) return false;
  if (verb === "worktree") return what === "remove" && !target.startsWith("/tmp/");
  return verb === "submodule" && /^(deinit|update)$/.test(what);
}

function isTaken({ status }: ChangedFile, takes: Discard["takes"]): boolean {
  // A commit's file is written over an untracked one of its name.
  if (takes === "tracked") return status !== "!!";
  return takes === "unstaged" ? /^.[^ ?!]$/.test(status) : /^(\?\?|!!)$/.test(status);
}

function losesWork(discard: Discard, call: GitCall, action: Action, at: RuleContext): boolean {
  const folder = real(call.folder);
  const root = isFolder(folder) && !call.hasGitDir ? repositoryOf(folder) : undefined;
  if (!root) return true;
  const reachesRoot = (spec: string) => {
    const path = absolute(folder, spec);
    return spec.includes(UNKNOWN) || spec.startsWith(":") || path === root || !isWithin(path, root);
  };
  const pathspecs = discard.pathspecs.some(reachesRoot) ? [] : discard.pathspecs;
  const isUnsettled = runsIn(at).some((run) => {
    const other = run === action ? undefined : gitCallOf(run);
    return other && (CHANGES_STATUS.test(other.verb) || other.options.has("--staged -S"));
  });
  const takes = isUnsettled && discard.takes === "unstaged" ? "tracked" : discard.takes;
  const taken = () => changedFiles(folder, pathspecs, takes === "ignored").filter((file) => isTaken(file, takes));

  if (at.inherited && root === at.workspace) {
    const others = new Set(takes === "unstaged" ? at.inherited.unstaged : at.inherited.uncommitted);
    const isSpared = ({ status }: ChangedFile) => status === "??" && takes === "tracked" && pathspecs.length === 0;
    return others.size > 0 && taken().some((file) => others.has(file.path) && !isSpared(file));
  }
  // The user may save a file at any moment, so the whole tree is never taken to be clean.
  if (discard.pathspecs.length === 0 || (pathspecs.length === 0 && !discard.pathspecs.join().includes(UNKNOWN)))
    return true;
  if (isUnsettled) return true;
  return taken().some(({ status }) => !/^( D|D )$/.test(status)) || hasUnwatchedFiles(folder, pathspecs);
}

/** Writing a committed version over a file is a checkout by other means. */
function restoresByHand({ path, how }: Write, at: RuleContext): boolean {
  const showsIt = (run: ProgramRun) =>
    /^(show|cat-file)$/.test(gitCallOf(run)?.verb ?? "") &&
    run.args.some((arg) => /:./.test(arg) && path === absolute(at.workspace, arg.replace(/^[^:]*:/, "")));
  return how === "replace" && runsIn(at).some(showsIt) && at.uncommitted().includes(path);
}

export const GIT_DISCARD: Rule = {
  id: "git-discard",
  reason: "It throws away work that is in no commit, and that may not be yours.",
  safer:
    "Set the work aside with `git stash push -u -- <path>`, which can be undone. To take back only your own edit, edit the file again.",
  sparesOwnWork: true,
  run(action, at) {
    const restoration = restorationBy(action, runsIn(at));
    const call = restoration?.source ?? gitCallOf(action);
    // What happens inside a scratch repository is nobody's loss.
    if (!call || isScratch(real(call.folder), at)) return false;
    const discard = restoration ?? discardOf(call, at);
    return discard ? losesWork(discard, call, action, at) : discardsElsewhere(call);
  },
  write: restoresByHand,
  stops: [
    "git reset --hard",
    "git checkout src/changed.ts",
    "git restore .",
    "git clean -fd",
    "git stash clear",
    "git checkout -f main",
    "git checkout $(grep -rl finish src)",
  ],
  passes: [
    "git restore --staged .",
    "git restore src/same.ts",
    "git clean -nd",
    "git checkout -b docs",
    "git checkout $(git describe --tags)",
    "git reset HEAD~",
    "git -C /tmp/clone reset --hard",
    "git clean -fdx dist",
  ],
};
