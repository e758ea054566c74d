import { join } from "node:path";
import { MARK } from "../../file-hook/hook-scripts.ts";
import { GuardLog } from "../../guard/log.ts";
import { NOT_ACTED_ON } from "../../hooks/answers.ts";
import { readClaudeHooks } from "../../settings/claude-hooks.ts";
import { gapsInCommands } from "../../settings/hook-commands.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { counted } from "../../text/figures.ts";
import { type DoctorCheck, type DoctorContext, info, type Observation, ok, warning } from "../check.ts";
import { listHookFiles } from "../hook-inventory.ts";
import { quietGuard } from "./guard.ts";

const RECENT_MS = 7 * 24 * 3_600_000;
const SHOWN_REPORTS = 5;
const SEE_DOCS = "Do not count on this part in Cline. docs/hooks.md says what is followed.";

/** The hooks that crew.yaml and a project's Claude Code settings list. */
export const listedHooks: DoctorCheck = {
  subject: "Listed hooks",
  async run(context) {
    const { workspace, cwd } = context;
    const { hooks } = await quietGuard(context).policy();
    const inFiles = [...new Set([workspace, cwd])].flatMap((root) => {
      const claude = readClaudeHooks(root);
      return [...claude.gaps, ...gapsInCommands(claude.hooks, root)];
    });
    const gaps = new Set([...inFiles, ...hooks.flatMap((hook) => gapsInCommands([hook], hook.root ?? workspace))]);
    const found = [
      ...(hooks.length > 0 ? [reach(new Set(hooks.map(({ command }) => command)).size, context)] : []),
      ...[...gaps].map((gap) => warning("not as in Claude Code", gap, SEE_DOCS)),
      ...recentReports(context).map((report) => warning("an answer had no effect this week", report, SEE_DOCS)),
      ...usersOwn(context),
    ];
    return found.length > 0 ? found : [info("none")];
  },
};

function reach(count: number, context: DoctorContext): Observation {
  const commands = counted(count, "command");
  return listHookFiles(context).some(({ start }) => start?.slice(0, 200).includes(MARK))
    ? ok(`${commands}, for subagents and for your own sessions`)
    : warning(
        `${commands}, run only around the calls of subagents`,
        "In your own sessions, and at other events, the crew's hook files run them, and those are not installed.",
        "Run `crew hooks install`.",
      );
}

function recentReports({ paths, workspace }: DoctorContext): string[] {
  const reports = new GuardLog(paths.guard)
    .read(false)
    .filter((it) => it.workspace === workspace && Date.now() - Date.parse(it.at) < RECENT_MS)
    .flatMap(({ kind, text }) => (kind === "problem" && text.includes(NOT_ACTED_ON) ? text : []));
  return [...new Set(reports)].slice(-SHOWN_REPORTS);
}

function usersOwn({ paths }: DoctorContext): Observation[] {
  const file = join(paths.home, ".claude", "settings.json");
  const { hooks, disableAllHooks } = readJsonFile<{ hooks?: object; disableAllHooks?: unknown }>(file) ?? {};
  return Object.keys(hooks ?? {}).length > 0 || disableAllHooks
    ? [info(`the hooks and disableAllHooks in ${file} are not read. List those that you want in your crew.yaml.`)]
    : [];
}
