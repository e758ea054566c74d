import { openProject } from "../../app/project.ts";
import { describeAccess, namedTools } from "../../catalog/access.ts";
import { nameKey, type Preset, type Skill } from "../../catalog/definitions.ts";
import { directoryOf } from "../../catalog/skill-files.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { loadSettings, type SettingsSources } from "../../settings/load.ts";
import { describeScope } from "../../settings/rule-syntax.ts";
import { messageOf } from "../../system/errors.ts";
import { oneLine, printable } from "../../text/clip.ts";
import { currentProject } from "../workspace.ts";

interface Trouble {
  path?: string;
  /** An error skips the file. After a warning it loads, with less than it asks for. */
  severity: "error" | "warning";
  message: string;
}

export function listCommand(paths: Paths, kind: "agents" | "skills", asJson: boolean): string {
  const { catalog, sources } = openProject(currentProject(paths));
  const store = kind === "agents" ? catalog.presets : catalog.skills;
  const listing = store.list();
  const entries: (Skill | Preset)[] = listing.entries.toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  const pathsByName = new Map<string, string[]>();
  for (const { name, path } of store.all().entries)
    pathsByName.set(nameKey(name), [path, ...(pathsByName.get(nameKey(name)) ?? [])]);
  const overriddenBy = ({ name }: Skill) => pathsByName.get(nameKey(name))?.slice(1) ?? [];
  const problems: Trouble[] = [
    ...settingsTroubles(sources),
    ...listing.problems.map(({ path, message }): Trouble => ({ path, severity: "error", message })),
    ...entries.flatMap(({ path, notes = [] }) =>
      notes.map((message): Trouble => ({ path, severity: "warning", message })),
    ),
  ];

  if (asJson) {
    const rows = entries.map((entry) => {
      const { name, description, path, source } = entry;
      const details = "access" in entry ? presetDetails(entry) : { directory: directoryOf(entry) };
      return { name, description, path, source, ...details, overrides: overriddenBy(entry) };
    });
    return printable(JSON.stringify({ [kind]: rows, problems }, null, 2));
  }
  const describe = (entry: Skill | Preset) =>
    [
      `${entry.name} (${entry.source}) ${entry.path}`,
      ...(entry.description ? [oneLine(entry.description, 116)] : []),
      ...("access" in entry ? [`tools: ${describeAccess(entry.access)}`] : []),
      ...overriddenBy(entry).map((path) => `overrides ${path}`),
    ]
      .map(onOneLine)
      .join("\n  ");
  const skipped = listing.problems.length;
  return printable(
    [
      ...entries.map(describe),
      "",
      ...problems.map(({ severity, message }) => onOneLine(`${severity}: ${message}`)),
      `${entries.length} found, ${skipped} skipped.`,
    ].join("\n"),
  );
}

const onOneLine = (text: string) => text.replaceAll("\n", "\\n");

function presetDetails({ access, modelId, modelHints, limits }: Preset): object {
  const { deniedTools, scopes, confined, readOnlyShell, subagents, skills } = access;
  return {
    tools: namedTools(access),
    deniedTools,
    scopes: scopes?.map(describeScope),
    confined,
    readOnlyShell,
    subagents,
    skills,
    model: modelId ?? modelHints?.join(", "),
    limits,
  };
}

function settingsTroubles(sources: SettingsSources): Trouble[] {
  try {
    loadSettings(sources);
    return [];
  } catch (error) {
    return [{ severity: "error", message: `${messageOf(error)} (other tools' folders are off until it is mended)` }];
  }
}
