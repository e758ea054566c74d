import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import type { Access } from "../../catalog/access.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Preset } from "../../catalog/definitions.ts";
import { withoutPlugin } from "../../catalog/names.ts";
import { directoryOf } from "../../catalog/skill-files.ts";
import { portable } from "../../guard/paths.ts";
import { isSecret } from "../../guard/secrets.ts";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";

/** As in Claude Code. */
const MAX_SKILLS = 32;
/** Every request of the child pays for this text, and it is never folded. */
const MAX_CHARS = 60_000;

/** The skills that a preset starts with, as text for its system prompt, and a note for each that it does not get. */
export function preloadedSkills(
  preset: Preset,
  parent: Access | undefined,
  { skills }: Catalog,
): { text: string; notes: string[] } {
  const { preloadedSkills: names } = preset;
  const parts = new Set<string>();
  const faults =
    names.length > MAX_SKILLS ? [`Only the first ${MAX_SKILLS} of its ${names.length} skills are loaded.`] : [];
  let room = MAX_CHARS;
  for (const name of names.slice(0, MAX_SKILLS)) {
    try {
      const { entry } = skills.find(withoutPlugin(name), parent?.skills);
      // A link must not carry a secret to the provider.
      if (isSecret(portable(realpathSync(entry.path)), homedir()))
        throw new Error(`The skill "${name}" may hold a secret.`);
      const directory = directoryOf(entry);
      const files = directory ? `Its files are in ${directory}, and get_skill reads them.\n\n` : "";
      const part = `# Skill: ${entry.name}\n\n${files}${entry.body}`;
      if (parts.has(part)) continue;
      if (part.length > room)
        throw new Error(`The skill "${name}" is past the limit of ${MAX_CHARS} characters, and needs get_skill.`);
      room -= part.length;
      parts.add(part);
    } catch (error) {
      faults.push(clip(messageOf(error), 300));
    }
  }
  if (faults.length > 0) parts.add(`# Skills that are not loaded\n\n${faults.join("\n")}`);
  return { text: [...parts].join("\n\n"), notes: faults.map((fault) => `${preset.path}: skills: ${fault}`) };
}
