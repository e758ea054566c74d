import { isWithin } from "../guard/paths.ts";

/** What a sandbox does with files. Paths are absolute and without links. All that no rule names is read-only. */
export interface FileRules {
  write: string[];
  /** Of these and `write`, the innermost decides, and these win a tie. */
  readOnly: string[];
  /** Neither read nor written. */
  hidden: string[];
  /** Folders that lie directly in a hidden one, and can be read all the same. */
  shown: string[];
  /** Read-only folders that must not be made either. They are there, empty, while the sandbox is. */
  reserved: string[];
  /** The git folder that a worktree shares. It is read-only, but git may make its locks there, in memory. */
  sharedGit?: string;
  /** What git reads inside in place of the repository's own list of ignored files. */
  excludes?: { file: string; text: string };
}

/** The innermost of `folders` that is or holds `path`. */
export function innermost(path: string, folders: readonly string[]): string | undefined {
  return folders.filter((folder) => isWithin(path, folder)).sort((a, b) => b.length - a.length)[0];
}

export function isHidden(path: string, { hidden, shown }: FileRules): boolean {
  return innermost(path, hidden) !== undefined && innermost(path, shown) === undefined;
}

export function isWritable(path: string, rules: FileRules): boolean {
  const [allowed, denied = ""] = [innermost(path, rules.write), innermost(path, rules.readOnly)];
  return allowed !== undefined && allowed.length > denied.length && !isHidden(path, rules);
}
