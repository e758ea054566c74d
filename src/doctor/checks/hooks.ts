import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { distance } from "fastest-levenshtein";
import { cliInterpreterOf, documentsFolder } from "../../cline/files/hook-discovery.ts";
import { MARK } from "../../file-hook/hook-scripts.ts";
import { quoted } from "../../guard/shell/shell.ts";
import { HOOK_EVENTS, type HookEvent } from "../../settings/hook-events.ts";
import { IS_WINDOWS } from "../../system/environment.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { type DoctorCheck, type DoctorContext, error, info, type Observation, ok, warning } from "../check.ts";
import { type HookFile, listHookFiles } from "../hook-inventory.ts";
import { findProgram, isRunnable } from "../programs.ts";
import { some } from "../wording.ts";

/** Endings that say that a file is not meant to run. */
const SET_ASIDE = /(\.(bak|old|orig|off|disabled|sample|example|md|txt|log|jsonl?|ya?ml)|\.(test|spec)\.\w+|~)$/i;
const CLAUDE_NAMES = new Map<string, HookEvent>([
  ["sessionstart", "TaskStart"],
  ["sessionend", "SessionShutdown"],
]);

function intendedEvent(name: string): HookEvent | undefined {
  const stem = name
    .replace(/\..*/, "")
    .replace(/[-_\s]/g, "")
    .toLowerCase();
  if (SET_ASIDE.test(name)) return undefined;
  return CLAUDE_NAMES.get(stem) ?? HOOK_EVENTS.find((event) => distance(event.toLowerCase(), stem) <= 1);
}

/** The first that applies is a file's finding. */
const FAULTS: ((file: HookFile, context: DoctorContext) => Observation | false | undefined)[] = [
  ({ name, folder, cli, editor, start }) => {
    const event = intendedEvent(name);
    // We write the same files for both hosts, although the CLI lacks one of their events.
    if (cli || editor || !event || (event === "PreCompact" && start?.includes(MARK))) return undefined;
    return name === event
      ? error(
          "never runs",
          `No host that reads this folder has the event ${event}.`,
          `Move it to ${folder.inEditor ? ".cline/hooks" : ".clinerules/hooks"}, or remove it.`,
        )
      : error(
          "never runs",
          `Cline runs no hook by the name "${name}" here.`,
          `Rename it to ${event}${IS_WINDOWS ? ".ps1" : ""}.`,
        );
  },
  ({ cli, editor, start }) =>
    (cli ?? editor) &&
    start === undefined &&
    error("never runs", "It cannot be read, or is a link that leads nowhere.", "Put a readable file in its place."),
  ({ cli, editor, isLink }) =>
    cli &&
    isLink &&
    (editor ? warning : error)(
      "does not run in the CLI",
      "The CLI and the SDK skip links.",
      "Replace it with a script that calls the link's target.",
    ),
  ({ cli, name, start = "" }, { env, workspace }) => {
    const program = cliInterpreterOf(name, start);
    if (!cli || findProgram(program, env, workspace)) return undefined;
    return program.startsWith("-")
      ? error(
          "fails in the CLI, and the tool runs anyway",
          `Cline drops "env" from the first line, and takes "${program}" for the program.`,
          "Name the interpreter without env's options.",
        )
      : error(
          "fails, and the tool runs anyway",
          `Its interpreter, ${program}, is not found.`,
          `Install ${program}, or name another in a #! line.`,
        );
  },
  ({ editor, path }) =>
    editor &&
    !IS_WINDOWS &&
    !isRunnable(path) &&
    warning(
      "does not run in the editor",
      "The extension takes a file without the run bit for switched off.",
      `chmod +x ${quoted(path)}`,
    ),
  ({ editor, start = "" }) =>
    editor &&
    !IS_WINDOWS &&
    /^(\uFEFF#!|#!.*\r\n)/.test(start) &&
    warning(
      "fails in the editor",
      "A byte order mark or a carriage return spoils its #! line.",
      "Save it as UTF-8 without BOM, with LF line ends.",
    ),
];

export const hookFiles: DoctorCheck = {
  subject: "Hook files",
  run(context) {
    const faults: Observation[] = [];
    const sound = new Map<string, string[]>();
    for (const file of listHookFiles(context)) {
      const fault = FAULTS.map((faultOf) => faultOf(file, context)).find(Boolean);
      const hosts = [file.cli && "the CLI", file.editor && "the editor"].filter(Boolean);
      const group = `${file.folder.path}, for ${hosts.join(" and ")}${hosts.length === 1 ? " only" : ""}`;
      if (fault) faults.push({ ...fault, subject: `Hook ${file.path}` });
      else if (hosts.length > 0) sound.set(group, [...(sound.get(group) ?? []), file.name]);
    }
    const found = [...[...sound].map(([group, names]) => ok(`${group}: ${some(names)}`)), ...faults];
    return found.length > 0 ? found : [info("none")];
  },
};

export const documents: DoctorCheck = {
  subject: "Documents folder",
  run(context) {
    const { globalHooks } = context.paths;
    const editors = join(documentsFolder(context), "Cline", "Hooks");
    if (editors === globalHooks) return [ok(`the CLI and the editor both take global hooks from ${globalHooks}`)];
    const cause = `The editor takes them from ${editors}, and the CLI from ${globalHooks}.`;
    return listHookFiles(context).some(
      ({ folder, cli, name }) => cli && folder.path === globalHooks && !existsSync(join(editors, name)),
    )
      ? [
          warning(
            "the editor does not see your global hooks",
            cause,
            `Make ${editors} a link to ${globalHooks}, or install the hooks in each workspace.`,
          ),
        ]
      : [info(`global hooks have two places. ${cause}`)];
  },
};

export const hooksEnabled: DoctorCheck = {
  subject: "hooksEnabled",
  run(context) {
    const file = join(dirname(context.paths.settings), "globalState.json");
    if (readJsonFile<{ hooksEnabled?: unknown }>(file)?.hooksEnabled !== false) return [ok("on")];
    return listHookFiles(context).some(({ editor }) => editor)
      ? [
          error(
            "the editor runs none of your hook files",
            `hooksEnabled is false in ${file}.`,
            "Turn hooks on in the Cline extension's settings.",
          ),
        ]
      : [info("off, and the editor has no hook files to run")];
  },
};
