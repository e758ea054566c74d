import { statSync } from "node:fs";
import { basename, sep } from "node:path";
import { locate } from "../formats/yaml.ts";
import { isMissing } from "../system/errors.ts";
import { readTextFile } from "../system/read-file.ts";
import { didYouMean } from "../text/suggest.ts";
import type { Origin } from "./definitions.ts";
import { looseKey, nameKey } from "./names.ts";
import type { DefinitionSource, Maker } from "./roots.ts";
import { walk } from "./walk.ts";

const MAX_FILE_BYTES = 256 * 1024;
/** In lower case, `changelog.md` may well be an agent. */
const PAPERWORK =
  /^([Rr][Ee][Aa][Dd][Mm][Ee]([._-][a-zA-Z]{2}){0,2}|README.*|LICEN[CS]E|CHANGELOG|CONTRIBUTING|AGENTS|CLAUDE)$/;

export interface DefinitionFolder {
  path: string;
  source: DefinitionSource;
  maker?: Maker;
  /** Absent: the kind's. */
  ending?: RegExp;
}

export interface Problem extends Origin {
  message: string;
}

export interface DefinitionList<T> {
  entries: T[];
  /** The files that were skipped. */
  problems: Problem[];
}

export interface DefinitionKind<T> {
  noun: string;
  /** The file to read when an entry is a folder. Absent: only flat files count. */
  folderFile?: string;
  /** How a flat file's name ends. Absent: `.md`. */
  ending?: RegExp;
  /** Whether subfolders are searched too. */
  isNested?: boolean;
  parse(content: string, origin: Origin): T;
  /** What stands when `later` has the name of `earlier`. Absent: `later`. */
  override?(later: T, earlier: readonly T[]): T;
}

interface Found<T> {
  entry: T;
  key: string;
  /** The name of its file or folder. */
  stem: string;
}

type Parsed<T> = { version: string } & ({ found: Found<T> } | { error: unknown });

/** The definitions of one kind in a list of folders, later overriding earlier. Edits show at the next look. */
export class DefinitionStore<T extends Origin> {
  readonly #kind: DefinitionKind<T>;
  readonly #folders: () => readonly DefinitionFolder[];
  readonly #parsed = new Map<string, Parsed<T>>();

  constructor(kind: DefinitionKind<T>, folders: readonly DefinitionFolder[] | (() => readonly DefinitionFolder[])) {
    this.#kind = kind;
    this.#folders = typeof folders === "function" ? folders : () => folders;
  }

  /** Every file, overridden or not, from the lowest precedence up. */
  all(): DefinitionList<T> {
    const { found, problems } = this.#scan();
    return { entries: found.map(({ entry }) => entry), problems };
  }

  /** With `allowed`, the entries of other names do not exist. */
  list(allowed: readonly string[] | null = null): DefinitionList<T> {
    const { standing, problems } = this.#standing(allowed);
    return { entries: standing.map(({ entry }) => entry), problems };
  }

  /** The entry of that name or file name, and what to tell whoever uses it: any skipped file of the name, and its notes. */
  find(name: string, allowed: readonly string[] | null = null): { entry: T; skipped: string[] } {
    const { standing, problems } = this.#standing(allowed);
    const [key, loose] = [nameKey(name), looseKey(name)];
    const skipped = problems.filter((it) => nameKey(it.name) === key).map((it) => `Skipped ${it.message}`);
    const tests = [
      (it: Found<T>) => it.key === key,
      // A broken file must not be answered with a lookalike.
      (it: Found<T>) => skipped.length === 0 && nameKey(it.stem) === key,
      (it: Found<T>) => skipped.length === 0 && loose !== "" && [it.key, it.stem].map(looseKey).includes(loose),
    ];
    for (const test of tests) {
      const [match, ...others] = standing.filter(test).map(({ entry }) => entry);
      if (match && others.length === 0) return { entry: match, skipped: [...skipped, ...(match.notes ?? [])] };
      const names = match && [match, ...others.slice(0, 5)].map((it) => `"${it.name}"`);
      if (names) throw new Error(`The ${this.#kind.noun} "${name}" could be ${names.join(" or ")}.`);
    }
    const known = standing.map(({ entry }) => entry.name);
    const hint = skipped.length > 0 ? ` ${skipped.join(" ")}` : didYouMean(name, known);
    throw new Error(`The ${this.#kind.noun} "${name}" was not found.${hint}`);
  }

  #standing(allowed: readonly string[] | null): { standing: Found<T>[]; problems: Problem[] } {
    const { found, problems } = this.#scan();
    const keys = allowed && new Set(allowed.map(nameKey));
    const standing: Found<T>[] = [];
    for (const [key, namesakes] of grouped(found)) {
      const latest = namesakes.pop();
      if (!latest || keys?.has(key) === false) continue;
      const earlier = namesakes.map(({ entry }) => entry).reverse();
      const entry = this.#kind.override?.(latest.entry, earlier) ?? latest.entry;
      standing.push(entry === latest.entry ? latest : { ...latest, entry });
    }
    return { standing, problems: problems.filter(({ name }) => keys?.has(nameKey(name)) ?? true) };
  }

  #scan(): { found: Found<T>[]; problems: Problem[] } {
    const problems: Problem[] = [];
    const found = this.#folders().flatMap((folder) => this.#scanFolder(folder, problems));
    return { found, problems };
  }

  #scanFolder(folder: DefinitionFolder, problems: Problem[]): Found<T>[] {
    const { source, maker, ending = this.#kind.ending ?? /\.md$/i } = folder;
    const { folderFile, isNested = false } = this.#kind;
    const found: Found<T>[] = [];
    const report = (path: string, name: string, error: unknown) => {
      if (!isMissing(error)) problems.push({ path, source, maker, name, message: locate(path, error) });
    };
    const take = (path: string, name: string): boolean => {
      const parsed = this.#read({ path, source, maker, name });
      if (parsed && "found" in parsed) found.push(parsed.found);
      else if (parsed) report(path, name, parsed.error);
      return parsed !== undefined;
    };
    walk(folder.path, {
      file(path, file) {
        const name = file.replace(ending, "");
        if (name !== file && !PAPERWORK.test(name)) take(path, name);
      },
      folder(path, name) {
        const spellings = folderFile ? [folderFile, folderFile.toLowerCase(), folderFile.toUpperCase()] : [];
        return !spellings.some((file) => take(path + sep + file, name)) && isNested;
      },
      fault: (path, error) => report(path, basename(path).replace(ending, ""), error),
    });
    return isNested ? this.#withoutNamesakes(found, folder.path, ending) : found;
  }

  /** Within one folder nothing says which file should win, so the others stay callable, by their paths. */
  #withoutNamesakes(found: Found<T>[], root: string, ending: RegExp): Found<T>[] {
    return [...grouped(found)].flatMap(([key, namesakes]) => {
      if (namesakes.length === 1) return namesakes;
      const winner = namesakes.findLast(({ stem }) => nameKey(stem) === key) ?? namesakes.at(-1);
      const others = namesakes.filter((it) => it !== winner);
      const renamed = others.map(({ entry, stem }) => {
        const place = entry.path.slice(root.length + 1).replaceAll(sep, "/");
        const name = place.replace(/\/skill\.md$/i, "").replace(ending, "");
        if (nameKey(name) === key) return { entry, key, stem };
        const note = `${entry.path}: ${winner?.entry.path} is also named "${entry.name}", so call this one "${name}"`;
        return { entry: { ...entry, name, notes: [...(entry.notes ?? []), note] }, key: nameKey(name), stem };
      });
      return winner ? [...renamed, winner] : renamed;
    });
  }

  /** Nothing where there is no such file. */
  #read(origin: Origin): Parsed<T> | undefined {
    let version = "";
    let parsed: Parsed<T>;
    try {
      const stats = statSync(origin.path, { throwIfNoEntry: false });
      if (!stats) return undefined;
      version = `${origin.source} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
      const known = this.#parsed.get(origin.path);
      if (known?.version === version) return known;
      const entry = this.#kind.parse(readTextFile(origin.path, MAX_FILE_BYTES, stats), origin);
      parsed = { version, found: { entry, key: nameKey(entry.name), stem: origin.name } };
    } catch (error) {
      // A failure of the system may pass, and so is not kept.
      if ((error as NodeJS.ErrnoException).code) return { version, error };
      parsed = { version, error };
    }
    this.#parsed.set(origin.path, parsed);
    return parsed;
  }
}

function grouped<T>(found: readonly Found<T>[]): Map<string, Found<T>[]> {
  const groups = new Map<string, Found<T>[]>();
  for (const it of found) if (!groups.get(it.key)?.push(it)) groups.set(it.key, [it]);
  return groups;
}
