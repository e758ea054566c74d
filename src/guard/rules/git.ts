import { type ProgramRun, UNKNOWN } from "../action.ts";
import { isScratch } from "../call-context.ts";
import { isDerived } from "../listing.ts";
import { absolute, exists, real } from "../paths.ts";
import { currentBranch, hasBranch } from "../repository.ts";
import { type ParsedOptions, parseGit, parseOptions } from "../shell/options.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";

const VALUED = "-b -B -e -m -o -s --source --exclude --push-option --repo --orphan --conflict";

type Verbs = Record<
  string,
  (options: ParsedOptions, place: RuleContext & { folder: string; branch?: string }) => boolean
>;

/** A check for each git subcommand. What happens inside a scratch repository is nobody's loss. */
const git =
  (verbs: Verbs, evenInScratch = false) =>
  ({ name, args, cwd, branch }: ProgramRun, at: RuleContext): boolean => {
    if (name !== "git" && !name.startsWith("git-")) return false;
    const { folders, verb, rest } = parseGit(name === "git" ? args : [name.slice("git-".length), ...args]);
    if (!Object.hasOwn(verbs, verb)) return false;
    const options = parseOptions(rest, verb === "switch" ? "-c -C" : VALUED);
    const folder = folders.reduce(absolute, cwd);
    if (options.has("--dry-run --help -h") || (!evenInScratch && isScratch(real(folder), at))) return false;
    return verbs[verb]?.(options, { ...at, folder, branch }) ?? false;
  };

const dropsStash = git({ stash: ({ operands }) => operands[0] === "drop" });
const forcesDelete = (options: ParsedOptions) =>
  options.has("-D") || (options.has("-d --delete") && options.has("-f --force"));
const shortName = (ref: string) => ref.replace(/^(refs\/)?heads\//, "");

export const GIT_RULES: Rule[] = [
  {
    id: "git-discard",
    reason: "It throws away work that is in no commit.",
    safer: "Set the work aside with `git stash push -u` (add `-- <path>` for some files), which can be undone.",
    run: git({
      reset: (options) => options.has("--hard --har"),
      checkout(options, { folder }) {
        if (options.has("-f --force")) return true;
        if (options.has("-b -B --orphan -p --patch --ours --theirs -t --track")) return false;
        const isPath = (word: string) =>
          /\*|^:\//.test(word) || (exists(absolute(folder, word)) && !hasBranch(folder, word));
        return options.afterDashes.length > 0 || options.operands.length > 1 || options.operands.some(isPath);
      },
      restore: (options) =>
        !options.has("-p --patch --ours --theirs") && (options.has("-W --worktree") || !options.has("-S --staged")),
      switch: (options) => options.has("-f --force --discard-changes"),
      clean: (options, { folder, workspace }) =>
        !options.has("-n -i --interactive") && !keepsToBuildOutput(options, folder.slice(workspace.length)),
      stash: ({ operands }) => operands[0] === "clear",
      worktree: (options) =>
        options.operands[0] === "remove" && options.has("-f --force") && !options.operands[1]?.startsWith("/tmp/"),
      // Fed by `git diff`, it undoes every change.
      apply: (options) =>
        options.has("-R --reverse") && !options.has("--cached --check") && options.operands.length === 0,
      "checkout-index": (options) => options.has("-f --force"),
      "read-tree": (options) => options.has("--reset") && options.has("-u"),
      submodule: (options) => options.operands[0] === "deinit" && options.has("-f --force"),
    }),
    // Writing a committed version over a file is a checkout by other means.
    write: ({ path, how }, at) =>
      how === "replace" &&
      at.actions.some(
        (other) =>
          other.kind === "run" &&
          other.name === "git" &&
          other.args[0] === "show" &&
          other.args.some((arg) => /:./.test(arg) && path === absolute(at.workspace, arg.replace(/^[^:]*:/, ""))),
      ) &&
      at.uncommitted().includes(path),
    stops: [
      "git reset --hard",
      "git checkout src/changed.ts",
      "git restore .",
      "git clean -fd",
      "git stash clear",
      "git checkout -f main",
    ],
    passes: [
      "git restore --staged .",
      "git clean -nd",
      "git checkout -b docs",
      "git reset HEAD~",
      "git -C /tmp/clone reset --hard",
      "git clean -fdx dist",
    ],
  },
  {
    id: "git-force-push",
    reason: "It overwrites or deletes a branch that other people share.",
    safer: "Push to a branch of your own and open a pull request, or undo a commit with `git revert`.",
    run: git(
      {
        push(options, { folder, branch, isShared }) {
          if (options.has("-n")) return false;
          const isForced = options.has("-f --force --force-with-lease");
          if (options.has("--mirror --prune") || (isForced && options.has("--all --branches"))) return true;
          const refspecs = options.operands.length > 1 ? options.operands.slice(1) : ["HEAD"];
          return refspecs.some((refspec) => {
            if (!(isForced || options.has("-d --delete") || /^[+:]/.test(refspec))) return false;
            const named = shortName(refspec.replace(/^.*:|^\+/, ""));
            const target = /^(HEAD|@)$/.test(named) ? (branch ?? currentBranch(folder)) : named;
            return !target || target === UNKNOWN || target.includes("*") || isShared(target);
          });
        },
      },
      true,
    ),
    stops: [
      "git push -f",
      "git push --force-with-lease origin HEAD:main",
      "git push origin --delete release/2",
      "git push --mirror",
    ],
    passes: [
      "git push --force-with-lease origin fix/main-menu",
      "git switch -c mine && git push -f",
      "git push origin main",
      "git push origin :mine",
    ],
  },
  {
    id: "git-history",
    reason: "It rewrites the history, or removes the means of getting it back.",
    safer: "Make a new commit instead. If history must change, the user should do it, on a fresh clone.",
    run: (action, at) =>
      commandLike(/^(bfg|git_filter_repo) /, /^java .*bfg\S*\.jar /)(action, at) ||
      git({
        "filter-branch": () => true,
        "filter-repo": (options) => !options.has("--analyze --version"),
        reflog: (options) => /^(expire|delete|drop)$/.test(options.operands[0] ?? "") && !options.has("-n"),
        gc: (options) => options.values("--prune").some((when) => /^(now|all)$/.test(when)),
        prune: (options) => !options.has("-n"),
        "update-ref": (options, { isShared }) =>
          options.has("-d")
            ? !/^refs\/(?!heads|stash)/.test(options.operands[0] ?? "")
            : isShared(shortName(options.operands[0] ?? "")),
        branch: (options, { isShared }) => forcesDelete(options) && options.operands.some(isShared),
      })(action, at),
    stops: [
      "git filter-branch --tree-filter x HEAD",
      "git gc --aggressive --prune=all",
      "git branch -D main",
      "git update-ref -d HEAD",
    ],
    passes: [
      "git gc",
      "git rebase main",
      "git commit --amend --no-edit",
      "git reflog show",
      "git filter-repo --analyze",
    ],
  },
  {
    id: "git-drop",
    verdict: "ask",
    reason: "It drops a stash or a branch whose work may be nowhere else.",
    safer: "Leave it, or use `git stash pop` or `git branch -d`, which refuse to lose work.",
    run: (action, at) => dropsStash(action, at) || git({ branch: forcesDelete })(action, at),
    stops: ["git stash drop", "git branch -D experiment"],
    passes: ["git stash pop", "git branch -d experiment"],
  },
];

function keepsToBuildOutput({ operands }: ParsedOptions, subfolder: string): boolean {
  return (
    operands.length > 0 &&
    operands.every((path) => !path.includes("..") && `${subfolder}/${path}`.split("/").some(isDerived))
  );
}
