import { realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { isMissing, messageOf } from "../system/errors.ts";
import { decodeFile } from "../system/read-file.ts";
import { didYouMean } from "../text/suggest.ts";
import type { Skill } from "./definitions.ts";
import { walk } from "./walk.ts";

const MAX_RESOURCE_BYTES = 1 << 20;

/** Nothing for a skill that is one file. */
export function directoryOf({ path }: Skill): string | undefined {
  return /^skill\.md$/i.test(basename(path)) ? dirname(path) : undefined;
}

/** The files that `readResource` serves, as paths from the skill's directory. */
export function resourcesOf(skill: Skill): string[] {
  const directory = directoryOf(skill);
  if (!directory) return [];
  const files: string[] = [];
  const isServed = (path: string) => servedPath(directory, path) !== undefined;
  walk(directory, {
    file: (path) => path !== skill.path && isServed(path) && files.push(relative(directory, path).replaceAll(sep, "/")),
    folder: isServed,
    fault() {},
  });
  return files.sort();
}

export function readResource(skill: Skill, file: string): { path: string; text: string } {
  const directory = directoryOf(skill);
  if (!directory) throw new Error(`The skill "${skill.name}" is a single file, and has no others.`);
  try {
    const asked = resolve(directory, file.replaceAll("\\", "/"));
    const path = isPlainlyWithin(directory, asked) ? servedPath(directory, asked) : undefined;
    if (!path) throw new Error("it is hidden, or outside the skill's directory");
    const text = decodeFile(path, MAX_RESOURCE_BYTES);
    if (text.includes("\0")) throw new Error("it is not text");
    return { path, text: text.replace(/\r\n?/g, "\n") };
  } catch (error) {
    const cause = isMissing(error) ? `there is no such file.${didYouMean(file, resourcesOf(skill))}` : messageOf(error);
    throw new Error(`Cannot read "${file}" of the skill "${skill.name}": ${cause}`);
  }
}

/** With links followed. */
function servedPath(directory: string, path: string): string | undefined {
  const real = realpathSync(path);
  return isPlainlyWithin(realpathSync(directory), real) ? real : undefined;
}

/** Neither `..` nor a hidden name is on the way. */
function isPlainlyWithin(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return !isAbsolute(way) && !way.split(sep).some((part) => part.startsWith("."));
}
