import type { Delete } from "../action.ts";
import { isOutside, zoneOf } from "../call-context.ts";
import { folderEntriesOf, isDerived } from "../listing.ts";
import { basename, dirname, isBelow, isFolder, isWithin } from "../paths.ts";
import type { Rule, RuleContext } from "./rule.ts";

const SYSTEM_FOLDER =
  /^(\/private)?\/(\*|bin|boot|dev|etc|lib\w*|opt|proc|sbin|sys|usr|var|System|Library|Applications|[A-Z]:(\/(\*|Windows|Program Files.*))?)?$|^\/(bin|boot|etc|lib\w*|sbin|usr|System)\//;
/** The repository itself, with the crew's snapshots. The rest of `.git` is what git and other tools keep for a while. */
const KEPT_IN_GIT =
  /^\/\.git($|\/(objects|refs|logs|modules|worktrees|reftable|lfs|annex|svn|crew|HEAD|index|sharedindex\.\w+|packed-refs|config|shallow|commondir)(\/|$)|\/[^/]*[*\uE000])/i;
/** What a crash leaves among those. */
const LEFT_IN_GIT = /\.(lock|swp)$|\/lfs\/tmp(\/|$)|\/tmp_(pack|obj|idx)_[^/]*$/;
const MOST = 0.75;

const takes = ({ path, isRecursive }: Delete, folder: string) => isRecursive && isWithin(folder, path);

const emptied = new WeakMap<RuleContext, Map<string, boolean>>();

/** Whether the call's deletions together take most of what `folder` holds, leaving aside what a build makes. */
function empties({ path }: Delete, folder: string, at: RuleContext): boolean {
  if (dirname(path) !== folder || isDerived(basename(path))) return false;
  const known = emptied.get(at) ?? new Map<string, boolean>();
  emptied.set(at, known);
  if (!known.has(folder)) {
    const deletions = new Map(
      at.actions.flatMap((action) => (action.kind === "delete" && !action.isMoved ? [[action.path, action]] : [])),
    );
    const entries = folderEntriesOf(folder).filter(({ name }) => !name.startsWith(".") && !isDerived(name));
    const taken = entries.flatMap((entry) => {
      const deletion = deletions.get(`${folder}/${entry.name}`);
      return deletion && (deletion.isRecursive || !entry.isDirectory()) ? deletion : [];
    });
    known.set(
      folder,
      taken.length >= entries.length * MOST && (taken.length > 2 || taken.some(({ isSwept }) => isSwept)),
    );
  }
  return known.get(folder) ?? false;
}

export const DELETION_RULES: Rule[] = [
  {
    id: "delete-system",
    reason: "It deletes part of the operating system.",
    safer:
      "Check the path for a stray space or an empty variable. Name a folder inside the workspace, as in `rm -r <folder>`.",
    delete: ({ path, isMoved }, at) =>
      SYSTEM_FOLDER.test(path) &&
      zoneOf(path, at) === "elsewhere" &&
      !(isMoved && !isFolder(path) && path.split("/").length > 3),
    stops: ["rm -rf /usr", 'rm -rf "$NEVER_SET"/', "sudo rm /etc/hosts", "rd /s /q C:\\"],
    passes: ['rm -rf "${NEVER_SET:?}"/cache', 'if [ -n "$OUT" ]; then rm -rf "$OUT"/*; fi'],
  },
  {
    id: "delete-home",
    reason: "It deletes the user's home folder.",
    safer: "Name the one folder that you mean, inside the workspace, as in `rm -r <folder>`.",
    delete: (action, at) => takes(action, at.home) || empties(action, at.home, at),
    stops: ["rm -fr ~", "d=~; rm -r $d/", "cd; rm -rf ./*", "Remove-Item -Recurse -Force $env:USERPROFILE"],
    passes: ["rm -rf '~'", "rm -rf ./~"],
  },
  {
    id: "delete-project",
    reason: "It deletes the project, or most of it.",
    safer: "Name the generated folders that you mean, as in `rm -rf dist`.",
    delete: (action, at) => takes(action, at.workspace) || empties(action, at.workspace, at),
    stops: [
      "rm -rf ../app",
      "cd nowhere; rm -rf *",
      'for f in *; do rm -r "$f"; done',
      "rm -rf $(git rev-parse --show-toplevel)",
    ],
    passes: ["rm -rf dist/*", "cd nowhere && rm -rf *", "rm -f *.log", "find . -name '*.orig' -delete"],
  },
  {
    id: "delete-repository",
    reason: "It destroys the git repository, and with it every commit that was not pushed.",
    safer:
      "Find the fault with `git fsck`, and repair it with git itself. Or make a fresh clone, as with `git clone . /tmp/<folder>`.",
    delete: ({ path }, at) => isInGit(path, at),
    write: ({ path, how }, at) => how === "replace" && isInGit(path, at) && !path.endsWith("/config"),
    stops: ["rm -r .git/refs", "mv .git /tmp/old", "find . -name .git -exec rm -rf {} +", "echo > .git/HEAD"],
    passes: ["rm .git/index.lock", "rm -rf .github/old", "rm -rf /tmp/clone/.git", "cp hook .git/hooks/pre-push"],
  },
  {
    id: "delete-outside",
    reason: "It deletes something outside the workspace and the temp folders.",
    safer: "Keep to the workspace, or ask the user to remove it.",
    delete: ({ path, isMoved }, at) =>
      (isOutside(path, at) && (!isMoved || isFolder(path) || isDotfile(path, at))) || at.temps.includes(path),
    stops: [
      "rm -r ../other",
      "rm ~/notes.txt",
      "rm -rf link-to-documents/",
      "mv ~/Documents /tmp",
      "rsync -a --delete dist/ ~/Documents",
    ],
    passes: [
      "rm link-to-documents",
      "rm -rf /tmp/build-1",
      'd=$(mktemp -d); rm -rf "$d"',
      "mv ~/Documents/a.txt docs/",
    ],
  },
  {
    id: "delete-uncommitted",
    reason: "It deletes files whose changes are in no commit.",
    safer:
      "Set the changes aside first, with `git stash push -- <path>`. To delete some files only, name them: `rm <file>`.",
    sparesOwnWork: true,
    delete({ path, isRecursive, isSwept, isMoved }, at) {
      if (isMoved || !isBelow(path, at.workspace) || path.slice(at.workspace.length).split("/").some(isDerived))
        return false;
      return (isFolder(path) ? isRecursive : isSwept === true) && at.uncommitted().some((file) => isWithin(file, path));
    },
    stops: ["rm -rf src", "find src -name '*.ts' -delete", "git rm -rf src"],
    passes: ["rm src/changed.ts", "rm -rf docs", "mv src lib"],
  },
];

function isInGit(path: string, at: RuleContext): boolean {
  const inside = path.slice(at.workspace.length);
  // A repository further down is usually a clone made for a moment.
  return isBelow(path, at.workspace) && KEPT_IN_GIT.test(inside) && !LEFT_IN_GIT.test(inside);
}

const isDotfile = (path: string, { home }: RuleContext) => path.startsWith(`${home}/.`);
