import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { sha256 } from "../system/builtin.ts";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import { CLAUDE_FILES } from "./claude-hooks.ts";

export const WORKFLOW_ENDING = /\.crew\.ya?ml$/i;
const MAX_HASHED_BYTES = 16 << 20;

/** A project's files as the user saw them. */
export interface TrustedFiles {
  /** The project's files that its hook commands name. */
  scripts: string[];
  /** By path from the project's root. */
  digests: Record<string, string>;
  /** Its other agent files. A change to one costs only that file its trust, so the guard need not hash them all. */
  presets?: Record<string, string>;
  /** Of all that is in `.cline/plugins`, for the doctor alone. Absent: no plugin is trusted. */
  plugins?: string;
}

export interface Trust {
  state: "trusted" | "untrusted" | "lapsed";
  /** Absolute paths. */
  scripts: string[];
}

export function snapshotOf(root: string, scripts: readonly string[]): TrustedFiles {
  const filesIn = (folder: string, ending: RegExp) =>
    (statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() ? readdirSync(join(root, folder)) : [])
      .filter((name) => ending.test(name))
      .sort()
      .map((name) => `${folder}/${name}`);
  const files = [
    ".cline/crew.yaml",
    ...CLAUDE_FILES,
    ...filesIn(".cline/agents", /\.md$/i),
    ...filesIn(".cline/workflows", WORKFLOW_ENDING),
    ...scripts,
  ];
  const present = files.filter((file) => existsSync(join(root, file)));
  return {
    scripts: [...scripts],
    digests: Object.fromEntries(present.map((file) => [file, digestOf(join(root, file))])),
  };
}

export const fromRoot = (root: string, path: string): string => relative(root, path).replaceAll(sep, "/");

export function digestOf(path: string): string {
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MAX_HASHED_BYTES
    ? sha256(readFileSync(path))
    : `${stats.size} ${stats.ctimeMs}`;
}

/** Which projects the user has trusted, and in what state. */
export class TrustStore {
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  check(root: string): Trust {
    const { scripts, digests } = this.#all()[root] ?? {};
    if (!scripts) return { state: "untrusted", scripts: [] };
    const known = { scripts, digests };
    try {
      if (JSON.stringify(snapshotOf(root, known.scripts)) === JSON.stringify(known))
        return { state: "trusted", scripts: known.scripts.map((script) => join(root, script)) };
    } catch {
      // A file that can no longer be read has changed.
    }
    return { state: "lapsed", scripts: [] };
  }

  isTrusted(root: string): boolean {
    return this.check(root).state === "trusted";
  }

  /** Whether the user has trusted this file of the project as it now is. */
  covers(root: string, path: string): boolean {
    const { digests, presets } = this.#all()[root] ?? {};
    const file = fromRoot(root, path);
    const seen = digests?.[file] ?? presets?.[file];
    return seen !== undefined && this.isTrusted(root) && existsSync(path) && seen === digestOf(path);
  }

  /** Whether `digest` is that of the plugins which the user saw. */
  coversPlugins(root: string, digest: string): boolean {
    return this.#all()[root]?.plugins === digest && this.isTrusted(root);
  }

  /** Without a snapshot, withdraws the trust. */
  set(root: string, snapshot?: TrustedFiles): void {
    writeJsonFile(this.#file, { ...this.#all(), [root]: snapshot });
  }

  #all(): Record<string, TrustedFiles | undefined> {
    return (existsSync(this.#file) && (readJsonFile(this.#file) as Record<string, TrustedFiles>)) || {};
  }
}
