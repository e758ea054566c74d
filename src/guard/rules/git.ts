import type { ProgramRun } from "../action.ts";
import { isScratch } from "../call-context.ts";
import { type GitCall, gitCallOf, pushTargetsOf, shortName } from "../git-call.ts";
import { real } from "../paths.ts";
import type { ParsedOptions } from "../shell/options.ts";
import { GIT_DISCARD } from "./git-discard.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";

type Verbs = Record<string, (options: ParsedOptions, place: RuleContext & GitCall) => boolean>;

/** A check for each git subcommand. What happens inside a scratch repository is nobody's loss. */
const git =
  (verbs: Verbs, evenInScratch = false) =>
  (run: ProgramRun, at: RuleContext): boolean => {
    const call = gitCallOf(run);
    if (!call || !Object.hasOwn(verbs, call.verb) || (!evenInScratch && isScratch(real(call.folder), at))) return false;
    return verbs[call.verb]?.(call.options, { ...at, ...call }) ?? false;
  };

const dropsStash = git({ stash: ({ operands }) => operands[0] === "drop" });
const forcesDelete = (options: ParsedOptions) =>
  options.has("-D") || (options.has("-d --delete") && options.has("-f --force"));

const WEEK_MS = 7 * 24 * 3_600_000;
const EXPIRY_SETTING = /^gc\.(.*\.)?(prune|reflog)Expire\w*$/i;

/** Git reads nearly any text as a date, so only what is plainly a week or more ago counts as safe. */
function isRecent(when: string): boolean {
  const [, count = "", unit = ""] = /^(\d+)[. ]?(day|week|month|year)s?([. ]ago)?$/.exec(when) ?? [];
  const isOld =
    Number(count) >= (unit === "day" ? 7 : 1) ||
    Date.parse(/^\d{4}-\d\d-\d\d$/.exec(when)?.[0] ?? "") < Date.now() - WEEK_MS;
  return !isOld && !/^(never|false)$/.test(when);
}

const prunesRecent: Verbs[string] = (options, { settings }) =>
  [
    ...options.values("--prune --unpack-unreachable --cruft-expiration"),
    ...settings
      .map((setting) => setting.split("="))
      .flatMap(([key = "", when = ""]) => (EXPIRY_SETTING.test(key) ? when : [])),
  ].some(isRecent);

export const GIT_RULES: Rule[] = [
  GIT_DISCARD,
  {
    id: "git-force-push",
    reason: "It overwrites or deletes a branch that other people share.",
    safer:
      "Push to a branch of your own with `git push origin HEAD:refs/heads/<branch>`. To undo a commit, use `git revert <commit>`.",
    run: git(
      {
        push: (_, place) =>
          pushTargetsOf(place).some(({ name, isForced }) => isForced && (!name || place.isShared(name))),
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
    safer:
      "Make a new commit instead, as with `git revert <commit>`. If history must change, the user should do it, on a fresh clone.",
    run: (action, at) =>
      commandLike(/^(bfg|git_filter_repo) /, /^java .*bfg\S*\.jar /)(action, at) ||
      git({
        "filter-branch": () => true,
        "filter-repo": (options) => !options.has("--analyze --version"),
        reflog: (options) => /^(expire|delete|drop)$/.test(options.operands[0] ?? "") && !options.has("-n"),
        gc: prunesRecent,
        repack: prunesRecent,
        maintenance: prunesRecent,
        config: ({ operands }) => EXPIRY_SETTING.test(operands.at(-2) ?? "") && isRecent(operands.at(-1) ?? ""),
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
    safer:
      "Leave it where it is. For a stash there is `git stash pop`, which loses nothing. For a branch there is `git branch -d <branch>`, which refuses to lose work.",
    run: (action, at) => dropsStash(action, at) || git({ branch: forcesDelete })(action, at),
    stops: ["git stash drop", "git branch -D experiment"],
    passes: ["git stash pop", "git branch -d experiment"],
  },
];
