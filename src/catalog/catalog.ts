import { join } from "node:path";
import { narrowed } from "./access.ts";
import { type Preset, parsePreset, parseSkill, type Skill } from "./definitions.ts";
import { type Folder, Shelf } from "./shelf.ts";

export interface Catalog {
  presets: Shelf<Preset>;
  skills: Shelf<Skill>;
}

/** `roots` are the folders that hold `agents/` and `skills/`, lowest precedence first. */
export function openCatalog(roots: readonly Folder[]): Catalog {
  const under = (name: string) => roots.map(({ path, source }) => ({ path: join(path, name), source }));
  return {
    presets: new Shelf({ noun: "preset", parse: parsePreset, override: withinBundledAccess }, under("agents")),
    skills: new Shelf({ noun: "skill", parse: parseSkill, folderFile: "SKILL.md" }, under("skills")),
  };
}

/** People rely on phantom being read-only, so a repository may reword a bundled preset but not arm it. */
function withinBundledAccess(preset: Preset, earlier: readonly Preset[]): Preset {
  if (preset.source !== "project" || !earlier.some(({ source }) => source === "bundled")) return preset;
  const ceiling = earlier.find(({ source }) => source !== "project");
  return ceiling ? { ...preset, access: narrowed(preset.access, ceiling.access) } : preset;
}
