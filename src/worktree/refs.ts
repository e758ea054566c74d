import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import type { Checkout } from "./checkout.ts";
import { locked } from "./lock.ts";
import { privateFolderOf, publish, secure, stopBorrowing, withUserStore } from "./objects.ts";

/** The objects that one id keeps. They are listed in a file of the private store, where the user's git does not look. */
export interface Refs {
  /** The parent's commit and staged tree at the pin. */
  head?: string;
  index?: string;
  /** The tree that the child's unmerged work is measured against. */
  base?: string;
  /** The trees that a journal names. */
  before?: string;
  after?: string;
  next?: string;
  /** The two sides of the last rebase, whose names label its conflict markers. */
  child?: string;
  parent?: string;
  /** The base before a rebase brought in the parent's files. */
  unrebased?: string;
}

export const shortRef = (id: string, name: string) => `crew/${id}/${name}`;

/**
 * The refs that are also in the user's repository, under refs/crew/<id>/, because a child's own git needs them. All
 * that they lead to is copied into the user's object store.
 */
const SHARED = new Set(["head", "index", "child", "parent"]);

interface Stored {
  refs: Refs;
  /** The names that may be in the user's repository. */
  shared: string[];
}

const folderOf = (checkout: Checkout) => join(privateFolderOf(checkout), "refs");

const fileOf = (checkout: Checkout, id: string) => join(folderOf(checkout), `${encodeURIComponent(id)}.json`);

/** The ids that have refs in the private store. */
export function idsWithRefs(checkout: Checkout): string[] {
  const files = existsSync(folderOf(checkout)) ? readdirSync(folderOf(checkout)) : [];
  return files.filter((file) => file.endsWith(".json")).map((file) => decodeURIComponent(basename(file, ".json")));
}

async function read(checkout: Checkout, id: string): Promise<Stored> {
  const stored = readJsonFile(fileOf(checkout, id)) as Stored | undefined;
  if (stored) return stored;
  // The first release kept them all in the user's repository.
  const format = "--format=%(refname:lstrip=3) %(objectname)";
  const lines = await withUserStore(checkout.store).line(["for-each-ref", format, `refs/crew/${id}/`]);
  const refs = Object.fromEntries(lines ? lines.split("\n").map((line) => line.split(" ")) : []);
  return { refs, shared: Object.keys(refs) };
}

export async function readRefs(checkout: Checkout, id: string): Promise<Refs> {
  return (await read(checkout, id)).refs;
}

/** What these refs need the private store for. */
export const privateRoots = (refs: Refs): string[] =>
  Object.entries(refs).flatMap(([name, object]) => (object && !SHARED.has(name) ? object : []));

/** Sets the refs named, and deletes those given as undefined. What they name outlasts the user's gc and `crew clean`. */
export function writeRefs(checkout: Checkout, id: string, refs: Refs): Promise<void> {
  return holdingRefs(checkout, async () => {
    const stored = await read(checkout, id);
    const changes: [string, string | undefined][] = Object.entries(refs);
    const shared = changes.filter(([name, object]) => stored.shared.includes(name) || (object && SHARED.has(name)));
    const secured = stored.shared.every((name) => SHARED.has(name)) ? privateRoots(stored.refs) : [];
    await secure(
      checkout,
      privateRoots(refs).filter((object) => !secured.includes(object)),
      idsWithRefs(checkout).length === 0,
    );
    const next: Stored = {
      refs: { ...stored.refs, ...refs },
      shared: [...new Set([...stored.shared, ...shared.map(([name]) => name)])],
    };
    // First, so that a kill leaves no ref in the user's repository that the file does not list.
    if (next.shared.length > stored.shared.length) writeJsonFile(fileOf(checkout, id), { ...next, refs: stored.refs });
    // A private ref that the first release kept in the user's repository stays there until it is deleted.
    await writeShared(
      checkout,
      id,
      shared.filter(([name, object]) => !object || SHARED.has(name)),
    );
    if (Object.values(next.refs).some(Boolean)) writeJsonFile(fileOf(checkout, id), next);
    else {
      rmSync(fileOf(checkout, id), { force: true });
      if (idsWithRefs(checkout).length === 0) await stopBorrowing(checkout);
    }
  });
}

/** Runs `work` while no refs of this repository are written. */
export function holdingRefs<T>(checkout: Checkout, work: () => Promise<T>): Promise<T> {
  return locked(join(checkout.commonDir, "crew", "refs.lock"), work);
}

async function writeShared(checkout: Checkout, id: string, refs: [string, string | undefined][]): Promise<void> {
  if (refs.length === 0) return;
  const orders = refs.map(([name, object]) =>
    object ? `update refs/${shortRef(id, name)} ${object}` : `delete refs/${shortRef(id, name)}`,
  );
  const input = ["start", ...orders, "commit", ""].join("\n");
  const write = () => withUserStore(checkout.store).run(["update-ref", "--stdin"], { input });
  await write().catch(async () => {
    // Git refuses an object that only the private store has.
    await publish(
      checkout,
      refs.flatMap(([, object]) => object ?? []),
    );
    // Nobody else writes these refs, so a lock that outlasts git's patience was left by a killed git.
    for (const [name] of refs) rmSync(join(checkout.commonDir, "refs", `${shortRef(id, name)}.lock`), { force: true });
    return write();
  });
}

export function dropRefs(checkout: Checkout, id: string, refs: Refs): Promise<void> {
  return writeRefs(checkout, id, Object.fromEntries(Object.keys(refs).map((name) => [name, undefined])));
}
