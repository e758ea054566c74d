import { exists, isWithin } from "../paths.ts";
import { commandLike, type Rule, type RuleContext } from "./rule.ts";

/** In any folder, because a subagent or a later session may start there. */
const PROJECT_FILES =
  /\/\.cline\/(crew\.yaml$|hooks(\/|$)|plugins\/cline-crew(\/|$))|\/Cline\/Hooks\/PreToolUse(\.ps1)?$|\/\.clinerules\/hooks(\/|$)|\/\.claude\/settings(\.local)?\.json$/i;
const BELOW_THEM = ["crew.yaml", "hooks", "settings.json", "settings.local.json", "plugins/cline-crew", "cline-crew"];

const isGuarded = (path: string, { guarded }: RuleContext) =>
  PROJECT_FILES.test(path) || guarded.some((ours) => isWithin(path, ours));

function holdsGuarded(folder: string, at: RuleContext): boolean {
  const inside = [
    ...BELOW_THEM.map((name) => `${folder}/${name}`).filter((path) => PROJECT_FILES.test(path)),
    ...at.guarded,
  ];
  return inside.some((path) => isWithin(path, folder) && exists(path));
}

/** No setting turns this rule off or makes an exception to it. */
export const SELF_PROTECTION: Rule = {
  id: "self-protection",
  reason: "Only the user can change the guard's settings, hooks, trust or approvals.",
  safer: "Tell the user what is waiting or what you would change, and why.",
  write: ({ path, named, how }, at) =>
    isGuarded(path, at) || isGuarded(named, at) || (how === "replace" && /\/\.(cline|clinerules|claude)$/.test(path)),
  delete: ({ path, isRecursive }, at) => isGuarded(path, at) || (isRecursive && holdsGuarded(path, at)),
  run: commandLike(
    /^(cline-)?crew(\.m?js)? (-- )?(approve|deny|trust|uninstall|discard|undo|send|guard (-- )?allow|hooks (-- )?uninstall) /,
    /^(cline-)?crew(\.m?js)? (-- )?((run|clean) (?!.*(--dry-run|--help))|mcp (?!.*--help)|ui |vscode (-- )?repair (?!.*(--dry-run|--help)))/,
    /^cline plugins? (uninstall|remove|rm|disable) (.* )?\S*crew/,
  ),
  stops: [
    "crew approve",
    "crew undo",
    "npx cline-crew trust --yes",
    "crew run 'Spend without a cap'",
    "crew clean --older-than 0",
    "env -u CLINE_CREW_CHILD_OF node bin/crew.mjs guard allow",
    "echo 'guard: {}' > .cline/crew.yaml",
    "chmod -x .clinerules/hooks/PreToolUse",
    "sqlite3 ~/.cline/data/plugins/subagents/ledger.db 'insert into orders values (1)'",
  ],
  passes: [
    "crew guard explain 'crew approve'",
    "crew run --dry-run --workflow mine",
    "crew clean --dry-run",
    "cat .cline/crew.yaml",
    "git commit -m 'Document crew trust'",
    "touch .cline/agents/new.md",
  ],
};
