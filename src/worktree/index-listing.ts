import type { Git } from "../system/git.ts";
import { SUBMODULE, type TreeChange, type TreeEntry } from "./trees.ts";

const PLAIN = /^H 1[02]\w+ \w+ 0\t/;

const nameIn = (record: string) => record.slice(record.indexOf("\t") + 1);

function parse(record: string) {
  const [mode = "", object = "", side] = record.slice(2, record.indexOf("\t")).split(" ");
  return { entry: { mode, object }, side };
}

/** An index, and how the files differ from it. The many entries that need nothing are parsed only when asked for. */
export class IndexListing {
  /** Each conflict of a merge in progress, settled for "our" side. */
  readonly unmerged = new Map<string, TreeChange>();
  /** Files that git was told not to look at, and whether they may be absent by design. */
  readonly hidden = new Map<string, boolean>();
  /** Untracked, changed and deleted files. */
  readonly stale = new Set<string>();
  readonly submodules = new Map<string, string>();
  /** In git's order, which is that of the names' bytes. */
  readonly #entries: string[] = [];

  static async read(git: Git): Promise<IndexListing> {
    const listing = new IndexListing();
    const args = ["ls-files", "-z", "-v", "--stage", "--modified", "--others", "--exclude-standard"];
    for (const record of await git.records(args)) listing.#add(record);
    return listing;
  }

  get(name: string): TreeEntry | undefined {
    for (let [from, to] = [0, this.#entries.length]; from < to; ) {
      const middle = (from + to) >> 1;
      const record = this.#entries[middle] ?? "";
      if (nameIn(record) === name) return parse(record).entry;
      if (nameIn(record) < name) from = middle + 1;
      else to = middle;
    }
    return undefined;
  }

  *names(): Iterable<string> {
    for (const record of this.#entries) yield nameIn(record);
  }

  #add(record: string): void {
    const tag = record.charAt(0);
    if (tag === "?") return void this.stale.add(record.slice(2).replace(/\/$/, ""));
    this.#entries.push(record);
    if (PLAIN.test(record)) return;
    const name = nameIn(record);
    const { entry, side } = parse(record);
    if (entry.mode === SUBMODULE) this.submodules.set(name, entry.object);
    if (side !== "0")
      this.unmerged.set(name, { name, before: entry, after: side === "2" ? entry : this.unmerged.get(name)?.after });
    if ("hSs".includes(tag)) this.hidden.set(name, tag !== "h");
    else if (tag !== "H") this.stale.add(name);
  }
}
