import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isMissing } from "../text/errors.ts";
import { readTextFile } from "../text/read-file.ts";
import { didYouMean } from "../text/suggest.ts";
import { locate } from "../text/yaml.ts";
import { nameKey, type Origin, type Source } from "./definitions.ts";

const MAX_FILE_BYTES = 256 * 1024;

export interface Folder {
  path: string;
  source: Source;
}

export interface Problem extends Origin {
  message: string;
}

export interface Listing<T> {
  entries: T[];
  /** The files that were skipped. */
  problems: Problem[];
}

export interface Kind<T> {
  noun: string;
  /** The file to read when an entry is a folder. Absent: only flat files count. */
  folderFile?: string;
  /** How a flat file's name ends. Absent: `.md`. */
  ending?: RegExp;
  parse(content: string, origin: Origin): T;
  /** What stands when `later` has the name of `earlier`. Absent: `later`. */
  override?(later: T, earlier: readonly T[]): T;
}

/** The definitions of one kind in a list of folders, later overriding earlier. Edits show at the next look. */
export class Shelf<T extends Origin> {
  readonly #kind: Kind<T>;
  readonly #folders: readonly Folder[];
  readonly #parsed = new Map<string, { version: string; entry: T }>();

  constructor(kind: Kind<T>, folders: readonly Folder[]) {
    this.#kind = kind;
    this.#folders = folders;
  }

  /** With `allowed`, the entries of other names do not exist. */
  list(allowed: readonly string[] | null = null): Listing<T> {
    const problems: Problem[] = [];
    const attempt = <R>(origin: Origin, read: () => R): R[] => {
      try {
        return [read()];
      } catch (error) {
        if (!isMissing(error)) problems.push({ ...origin, message: locate(origin.path, error) });
        return [];
      }
    };
    const found = this.#folders
      .flatMap((folder) => attempt({ ...folder, name: "" }, () => this.#filesIn(folder)).flat())
      .flatMap((origin) => attempt(origin, () => this.#read(origin)));

    const byName = new Map<string, T[]>();
    for (const entry of found) byName.set(nameKey(entry.name), [entry, ...(byName.get(nameKey(entry.name)) ?? [])]);
    const entries = [...byName.values()].flatMap(([latest, ...earlier]) =>
      latest ? [this.#kind.override?.(latest, earlier) ?? latest] : [],
    );
    const isAllowed = ({ name }: Origin) => allowed?.includes(nameKey(name)) ?? true;
    return { entries: entries.filter(isAllowed), problems: problems.filter(isAllowed) };
  }

  /** The named entry and any skipped file of that name. */
  find(name: string, allowed: readonly string[] | null = null): { entry: T; skipped: string[] } {
    const { entries, problems } = this.list(allowed);
    const entry = entries.find((candidate) => nameKey(candidate.name) === nameKey(name));
    const skipped = problems.filter((p) => nameKey(p.name) === nameKey(name)).map((p) => `Skipped ${p.message}`);
    if (entry) return { entry, skipped };
    const hint =
      skipped.length > 0
        ? ` ${skipped.join(" ")}`
        : didYouMean(
            name,
            entries.map((known) => known.name),
          );
    throw new Error(`The ${this.#kind.noun} "${name}" was not found.${hint}`);
  }

  #filesIn({ path, source }: Folder): Origin[] {
    const { folderFile, ending = /\.md$/i } = this.#kind;
    if (!existsSync(path)) return [];
    return readdirSync(path)
      .filter((file) => !file.startsWith(".") && !/^readme\.md$/i.test(file))
      .sort()
      .flatMap((file) => {
        if (ending.test(file)) return { path: join(path, file), source, name: file.replace(ending, "") };
        return folderFile ? { path: join(path, file, folderFile), source, name: file } : [];
      });
  }

  #read(origin: Origin): T {
    const { ino, size, ctimeMs } = statSync(origin.path);
    const version = `${ino} ${size} ${ctimeMs}`;
    const known = this.#parsed.get(origin.path);
    if (known?.version === version) return known.entry;
    const entry = this.#kind.parse(readTextFile(origin.path, MAX_FILE_BYTES), origin);
    this.#parsed.set(origin.path, { version, entry });
    return entry;
  }
}
