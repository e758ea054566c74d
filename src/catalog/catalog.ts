import { dirname, join, sep } from "node:path";
import { describeAccess, narrowed } from "./access.ts";
import { type DefinitionFolder, DefinitionStore } from "./definition-store.ts";
import { type Preset, parsePreset, parseSkill, type Skill } from "./definitions.ts";
import type { Root } from "./roots.ts";

export interface Catalog {
  presets: DefinitionStore<Preset>;
  skills: DefinitionStore<Skill>;
  /** Whether it is the user's own, or in a project that they trust. */
  isTrusted(preset: Preset): boolean;
}

const MARKDOWN = /(\.(agent|chatmode))?\.md$/i;
/** For the folders that a file of any dialect may be dropped in. */
const ANY_AGENT = /(\.(agent|chatmode))?\.(md|ya?ml|toml)$/i;

/** `roots` go from the lowest precedence up. `isTrusted` is asked of a project's preset. */
export function openCatalog(
  roots: readonly Root[] | (() => readonly Root[]),
  isTrusted: (project: string, file: string) => boolean = () => false,
): Catalog {
  const rootsNow = () => (typeof roots === "function" ? roots() : roots);
  const mayArm = ({ path, source, maker }: Preset) => {
    if (source !== "project") return !maker;
    const root = rootsNow().findLast((it) => it.source === "project" && path.startsWith(it.path + sep));
    return root !== undefined && isTrusted(dirname(root.path), path);
  };
  const override = (preset: Preset, earlier: readonly Preset[]) =>
    earlier.some(({ source }) => source === "bundled") && !mayArm(preset)
      ? withinBundledAccess(preset, earlier)
      : preset;
  const agentFolders = ({ path, source, maker }: Root): DefinitionFolder[] => {
    const ending = maker === "codex" ? /\.toml$/i : (maker ?? "cline") === "cline" ? ANY_AGENT : MARKDOWN;
    const hasOnlySkills = maker === "agents" || path.endsWith(`${sep}.clinerules`);
    const names = maker === "opencode" ? ["agent", "agents"] : hasOnlySkills ? [] : ["agents"];
    return names.map((name) => ({ path: join(path, name), source, maker, ending }));
  };
  const skillFolders = ({ path, source, maker }: Root): DefinitionFolder[] =>
    (maker === "opencode" ? ["skill", "skills"] : ["skills"]).map((name) => ({
      path: join(path, name),
      source,
      maker,
    }));
  return {
    isTrusted: (preset) => preset.source !== "project" || mayArm(preset),
    presets: new DefinitionStore({ noun: "preset", parse: parsePreset, override, isNested: true }, () =>
      rootsNow().flatMap(agentFolders),
    ),
    skills: new DefinitionStore({ noun: "skill", parse: parseSkill, folderFile: "SKILL.md", isNested: true }, () =>
      rootsNow().flatMap(skillFolders),
    ),
  };
}

/**
 * People rely on phantom being read-only. So an untrusted repository may reword a bundled preset but not arm it, and
 * neither may a file for another tool that happens to have its name.
 */
function withinBundledAccess(preset: Preset, earlier: readonly Preset[]): Preset {
  const ceiling = earlier.find(({ source, maker }) => source !== "project" && !maker);
  const access = narrowed(preset.access, ceiling?.access ?? preset.access);
  if (describeAccess(access) === describeAccess(preset.access)) return { ...preset, access };
  const until = preset.source === "project" ? "`crew trust`" : "it is moved to the crew's own folder";
  const note = `${preset.path}: it has no more access than the ${preset.name} that it replaces, until ${until}`;
  return { ...preset, access, notes: [...(preset.notes ?? []), note] };
}
