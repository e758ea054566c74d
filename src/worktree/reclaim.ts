import { existsSync, lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Checkout } from "./checkout.ts";
import { choicesFolderOf } from "./large-files.ts";
import { locked } from "./lock.ts";
import { borrowHead, copyUnborrowed, objectsUnder, stopBorrowing } from "./objects.ts";
import { holdingRefs, idsWithRefs, privateRoots, readRefs } from "./refs.ts";

/** A file's time comes from a coarser clock than the process's. */
const TICK_MS = 20;

/** Deletes the private objects that no ref needs, and returns their size in bytes. Others may be at work meanwhile. */
export async function reclaim(checkout: Checkout): Promise<number> {
  if (!existsSync(checkout.objects)) return 0;
  const start = Date.now();
  // An object that no ref names is in use only during the hold in which git wrote it or renewed its time.
  const locks = join(checkout.commonDir, "crew");
  for (const name of readdirSync(locks)) if (name.endsWith(".lock")) await locked(join(locks, name), async () => {});
  return holdingRefs(checkout, async () => {
    const refs = await Promise.all(idsWithRefs(checkout).map((id) => readRefs(checkout, id)));
    const roots = refs.flatMap(privateRoots);
    const borrowed = roots.length > 0 ? await borrowHead(checkout) : undefined;
    const not = borrowed ? [borrowed] : [];
    if (roots.length > 0) await copyUnborrowed(checkout, roots, not);
    else rmSync(choicesFolderOf(checkout), { recursive: true, force: true });
    await stopBorrowing(checkout, borrowed);
    const needed = new Set(await objectsUnder(checkout.store, roots, not));
    let freed = 0;
    for (const { files, objects } of await filesIn(checkout)) {
      const stats = files.flatMap((file) => lstatSync(file, { throwIfNoEntry: false }) ?? []);
      if (objects.some((object) => needed.has(object)) || stats.some(({ mtimeMs }) => mtimeMs >= start - TICK_MS))
        continue;
      for (const file of files) rmSync(file, { force: true });
      for (const { size } of stats) freed += size;
    }
    return freed;
  });
}

/** Each loose object, each pack, and whatever a killed git left. */
async function filesIn({ objects: store, store: git }: Checkout): Promise<{ files: string[]; objects: string[] }[]> {
  const found = [];
  for (const folder of readdirSync(store).filter((name) => /^(\w\w|pack)$/.test(name))) {
    const names = readdirSync(join(store, folder));
    for (const name of names) {
      const path = join(store, folder, name);
      if (!name.startsWith("pack-")) found.push({ files: [path], objects: [folder + name] });
      if (!name.endsWith(".idx")) continue;
      const listing = await git.run(["show-index"], { input: readFileSync(path, "latin1") });
      const parts = names.filter((other) => other.startsWith(basename(name, ".idx"))).sort();
      found.push({ files: parts.map((part) => join(store, folder, part)), objects: listing.match(/\w{40,}/g) ?? [] });
    }
  }
  return found;
}
