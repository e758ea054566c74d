import type { Action, ProgramRun } from "./action.ts";
import { type CallContext, zoneOf } from "./call-context.ts";
import { absolute, isWithin, native, real } from "./paths.ts";
import { type ParsedOptions, parseGit, parseOptions } from "./shell/options.ts";
import { whatMayWrite } from "./shell/read-only.ts";
import { quoted } from "./shell/shell.ts";

const STREAMS = /^\/dev\/(null|zero|std(out|err)|tty|fd\/\d+)$/;

/** Every worktree of a repository shares its stash, branches, tags and settings. These verbs can change the user's. */
const CHANGES_SHARED: Record<string, (options: ParsedOptions) => boolean> = {
  stash: ({ operands: [what = "push"] }) => !["list", "show", "create"].includes(what),
  branch: (options) => options.has("-d -D -m -M -C -f --delete --move --force"),
  tag: (options) => options.has("-d -f --delete --force"),
  checkout: (options) => options.has("-B --ignore-other-worktrees"),
  switch: (options) => options.has("-C --force-create --ignore-other-worktrees"),
  config: (options) =>
    options.has("--unset --unset-all --remove-section") ||
    (options.operands.length > 1 && options.operands[0] !== "get" && !options.has("--get --get-all --get-regexp")),
  worktree: ({ operands }) => operands[0] !== "list",
  "update-ref": () => true,
};

/** Why an action may not be taken from a worktree. `origin` is the checkout that the worktree was made from. */
export function breachOf(
  action: Action,
  context: CallContext,
  origin: string,
): { reason: string; safer: string } | undefined {
  const checkout = real(absolute("/", origin));
  // The checkout may itself lie in a temporary folder.
  const isOffLimits = (path: string) =>
    !isWithin(path, context.workspace) &&
    !STREAMS.test(path) &&
    (isWithin(path, checkout) || isWithin(checkout, path) || zoneOf(path, context) !== "temp");
  const outside = {
    reason: "You work in a worktree of your own, and this would change something outside it.",
    safer: `Make the change under ${native(context.workspace)}, which mirrors ${native(checkout)}.`,
  };
  if (action.kind === "write" || action.kind === "delete") return isOffLimits(action.path) ? outside : undefined;
  if (action.kind !== "run") return undefined;

  const git = action.name === "git" ? parseGit(action.args) : undefined;
  const folder = real(git?.folders.reduce(absolute, action.cwd) ?? action.cwd);
  if (isWithin(folder, checkout) && !isWithin(folder, context.workspace) && mayWrite(action)) return outside;
  const changesShared =
    git && Object.hasOwn(CHANGES_SHARED, git.verb) && CHANGES_SHARED[git.verb]?.(parseOptions(git.rest));
  if (!changesShared || !isWithin(folder, context.workspace)) return undefined;
  return {
    reason: "A worktree shares the stash, branches, tags and git settings with the user's checkout.",
    safer:
      "Leave them alone. To set work aside, use `git commit -am <message>` here, or `cp <file> /tmp/`. To undo your own edit, use `git restore <file>`.",
  };
}

/** A program started in the user's checkout writes there, though no argument says so. */
function mayWrite({ name, args }: ProgramRun): boolean {
  return whatMayWrite([name, ...args].map(quoted).join(" ")) !== undefined;
}
