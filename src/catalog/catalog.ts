import { dirname, join } from "node:path";
import { narrowed } from "./access.ts";
import { type Preset, parsePreset, parseSkill, type Skill } from "./definitions.ts";
import { type Folder, Shelf } from "./shelf.ts";

export interface Catalog {
  presets: Shelf<Preset>;
  skills: Shelf<Skill>;
}

/** `roots` are the folders that hold `agents/` and `skills/`, lowest precedence first. `isTrusted` is asked of a project's. */
export function openCatalog(roots: readonly Folder[], isTrusted: (root: string) => boolean = () => false): Catalog {
  const override = (preset: Preset, earlier: readonly Preset[]) =>
    preset.source === "project" && earlier.length > 0 && !isTrusted(dirname(dirname(preset.path)))
      ? withinBundledAccess(preset, earlier)
      : preset;
  const under = (name: string) => roots.map(({ path, source }) => ({ path: join(path, name), source }));
  return {
    presets: new Shelf({ noun: "preset", parse: parsePreset, override }, under("agents")),
    skills: new Shelf({ noun: "skill", parse: parseSkill, folderFile: "SKILL.md" }, under("skills")),
  };
}

/** People rely on phantom being read-only, so an untrusted repository may reword a bundled preset but not arm it. */
function withinBundledAccess(preset: Preset, earlier: readonly Preset[]): Preset {
  if (!earlier.some(({ source }) => source === "bundled")) return preset;
  const ceiling = earlier.find(({ source }) => source !== "project");
  return ceiling ? { ...preset, access: narrowed(preset.access, ceiling.access) } : preset;
}
