import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join, relative, sep, win32 } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { isFolder } from "../system/read-file.ts";
import { didYouMean } from "../text/suggest.ts";
import { MAX_HANDOFF_BYTES } from "./limits.ts";

const CONVERSATION_ID = /^\w[\w.-]{0,199}$/;
/** Version 0.1.0 leaves such a file where it is killed in a save. */
const PARTIAL_SUFFIX = ".crew-partial";

export interface HandoffEntry {
  path: string;
  bytes: number;
  savedAt: number;
}

export function isConversationId(id: string): boolean {
  return CONVERSATION_ID.test(id);
}

/** The notes that one conversation shares with all its children, as plain files. */
export class HandoffStore {
  readonly #folder: string;

  constructor(root: string, conversation: string) {
    if (!isConversationId(conversation)) throw new Error(`"${conversation}" is not a valid conversation id.`);
    this.#folder = join(root, conversation);
  }

  save(path: string, content: string): number {
    const bytes = Buffer.byteLength(content);
    if (bytes > MAX_HANDOFF_BYTES) {
      throw new Error(`A handoff holds at most ${MAX_HANDOFF_BYTES} bytes, and this has ${bytes}. Split it.`);
    }
    const file = this.#resolve(path);
    if (isFolder(file)) throw new Error(`"${path}" is a folder.`);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, content, { fsync: false });
    return bytes;
  }

  read(path: string): string {
    const file = this.#resolve(path);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) {
      const saved = this.list().map((entry) => entry.path);
      const otherwise = saved.length > 0 ? " Without a path, read_handoff lists them." : " The store is empty.";
      throw new Error(`No handoff is saved at "${path}".${didYouMean(path, saved) || otherwise}`);
    }
    if (stats.size > MAX_HANDOFF_BYTES) throw new Error(`"${path}" is larger than ${MAX_HANDOFF_BYTES} bytes.`);
    return readFileSync(file, "utf8");
  }

  /** Where the file lies, for the user's own programs. */
  locate(path: string): string {
    return this.#resolve(path);
  }

  list(): HandoffEntry[] {
    if (!lstatSync(this.#folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    return filesUnder(this.#folder)
      .flatMap((file) => {
        // The draft of a save in another thread may be gone by now.
        const stats = statSync(file, { throwIfNoEntry: false });
        const path = relative(this.#folder, file).replaceAll(sep, "/");
        return stats ? { path, bytes: stats.size, savedAt: stats.mtimeMs } : [];
      })
      .sort((a, b) => a.path.localeCompare(b.path));
  }

  /** Adds the other store's files, keeping any of the same name that this one has. */
  adopt(other: HandoffStore): void {
    for (const { path } of other.list()) cpSync(other.#resolve(path), this.#resolve(path), { force: false });
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #resolve(path: string): string {
    const parts = path
      .normalize()
      .split(/[/\\]/)
      .filter((part) => part !== "" && part !== ".");
    if (win32.parse(path).root !== "" || parts.includes("..") || parts.length === 0 || /\p{Cc}/u.test(path)) {
      throw new Error(`"${path}" is not a handoff path. Use a relative one without "..", such as "auth/notes.md".`);
    }
    let place = dirname(this.#folder);
    for (const [index, part] of [relative(place, this.#folder), ...parts].entries()) {
      place = join(place, part);
      const stats = lstatSync(place, { throwIfNoEntry: false });
      if (stats?.isSymbolicLink() && !this.#holds(place)) throw new Error(`"${path}" links out of the handoff store.`);
      if (stats?.isFile() && index < parts.length) throw new Error(`"${path}" treats the file "${part}" as a folder.`);
    }
    return place;
  }

  #holds(link: string): boolean {
    return existsSync(link) && realpathSync(link).startsWith(realpathSync(this.#folder) + sep);
  }
}

/** Node's own recursive listing follows links. */
function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesUnder(path);
    return entry.isFile() && !entry.name.endsWith(PARTIAL_SUFFIX) ? path : [];
  });
}
