import { openProject } from "../../app/project.ts";
import { faultsOf } from "../../guard/examples.ts";
import { loadSettings, readSettingsFile, type SettingsSources } from "../../settings/load.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../settings/schema.ts";
import { attempt } from "../../system/attempt.ts";
import { messageOf } from "../../system/errors.ts";
import { pathWithin } from "../../system/path-within.ts";
import { counted } from "../../text/figures.ts";
import { type DoctorCheck, error, info, type Observation, ok, warning } from "../check.ts";
import { quietGuard } from "./guard.ts";
import { IS_NODE_NEW_ENOUGH } from "./programs.ts";

const SHOWN_PROBLEMS = 20;

/** For the other checks. Broken settings are a finding of this one. */
export function settingsOrDefaults(sources: SettingsSources): Settings {
  return attempt(() => loadSettings(sources)) ?? DEFAULT_SETTINGS;
}

function faultOf(read: () => unknown): string[] {
  try {
    read();
    return [];
  } catch (fault) {
    return [messageOf(fault)];
  }
}

export const settings: DoctorCheck = {
  subject: "Settings",
  async run(context) {
    const { sources } = openProject(context);
    const guard = quietGuard(context);
    const policy = await guard.policy();
    const broken = new Set([
      ...[sources.globalFile, ...sources.projectFiles].flatMap((file) => faultOf(() => readSettingsFile(file))),
      ...faultOf(() => loadSettings({ ...sources, globalFile: "", projectFiles: [] })),
    ]);
    // The guard reads the same files, and words their faults at more length.
    const guardsOwn = policy.problems.filter((problem) => ![...broken].some((fault) => problem.includes(fault)));
    const examples = policy.rules.flatMap((rule) =>
      faultsOf(rule, { context: guard.context(policy), policy }).map((fault) => `${rule.file}: ${rule.rule}: ${fault}`),
    );
    const found = [
      ...[...broken].map((fault) => error("no subagent can start", fault, "Correct that line or variable.")),
      ...guardsOwn.map((problem) =>
        error(
          "the guard runs without some of them",
          problem,
          "Correct the file, and renew `crew trust` if it is a project's.",
        ),
      ),
      ...examples.map((fault) =>
        error("a guard rule fails its own example", fault, "Correct the rule or the example."),
      ),
    ];
    const ignored = [...settingsOrDefaults(sources).ignored, ...policy.ignored].map(info);
    return [...(found.length > 0 ? found : [ok("no faults")]), ...ignored];
  },
};

export const definitions: DoctorCheck = {
  subject: "Definitions",
  run(context) {
    const { catalog, workflowCatalog, sources } = openProject(context);
    const [presets, skills] = [catalog.presets.list(), catalog.skills.list()];
    const workflows = IS_NODE_NEW_ENOUGH ? workflowCatalog.store.list() : undefined;
    // A file in another tool's folder may be right for that tool.
    const isOurs = (path: string) =>
      /[/\\]\.cline[/\\]/.test(path) || pathWithin(context.paths.settings, path) !== undefined;
    const narrowed = [...presets.entries, ...skills.entries].filter(({ notes }) => notes?.length);
    const foreign = narrowed.filter(({ path }) => !isOurs(path)).length;
    const problems: Observation[] = [
      ...faultOf(() => catalog.presets.find(settingsOrDefaults(sources).defaults.preset)).map((fault) =>
        error("the default preset cannot be used", fault, "Correct CLINE_SUBAGENT_DEFAULT_PRESET, or the preset."),
      ),
      ...[...presets.problems, ...skills.problems, ...(workflows?.problems ?? [])]
        .sort((a, b) => Number(isOurs(b.path)) - Number(isOurs(a.path)))
        .map(({ path, message }) =>
          (isOurs(path) ? error : warning)("a file is skipped", message, "Correct or remove it."),
        ),
      ...narrowed.flatMap(({ name, path, notes = [] }) =>
        isOurs(path)
          ? warning(`${name} gets less than it asks for`, notes.join("\n"), "Edit the file, if it needs that part.")
          : [],
      ),
    ];
    const unshown = problems.length - SHOWN_PROBLEMS;
    return [
      ok(
        `${presets.entries.length} presets, ${skills.entries.length} skills, ${workflows ? `${workflows.entries.length} workflows` : "and workflows unread on this Node"}`,
      ),
      ...problems.slice(0, SHOWN_PROBLEMS),
      ...(foreign > 0
        ? [
            info(
              `something is left out of ${counted(foreign, "file")} written for other tools; see \`crew agents\` and \`crew skills\``,
            ),
          ]
        : []),
      ...(unshown > 0
        ? [info(`${unshown} more problems; see \`crew agents\`, \`crew skills\` and \`crew workflows\``)]
        : []),
    ];
  },
};
