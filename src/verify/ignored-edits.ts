import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { ignoredIn, matching } from "../worktree/ignored-files.ts";
import { isVirtualEnvironment } from "../worktree/python.ts";
import type { CheckRunner } from "./check-runner.ts";

/** What a package manager writes as an install ends. */
const RECORD =
  /^(\.package-lock\.json|\.modules\.yaml|\.pnpm-workspace-state.*\.json|\.yarn-(integrity|state\.yml)|RECORD)$/;
const CACHE = /^(\.(?!bin$).*|__pycache__)$/;
const INSTALL_ENDS_WITHIN_MS = 200;

/**
 * What has happened since `since` to the installed packages that checks use, which no tree holds. `edition` differs
 * after any change, and `byHand` has the files that no install explains.
 */
export async function ignoredEdits(
  { checkout, setting }: CheckRunner,
  since: number,
): Promise<{ edition: number; byHand: string[] }> {
  const { root } = checkout;
  const ignored = (await ignoredIn(checkout)).map((path) => path.replace(/\/pyvenv\.cfg$/, ""));
  const shared = await matching(root, ignored, [...setting.worktrees.link, ...setting.worktrees.copy]);
  const environments = ignored.filter((path) => isVirtualEnvironment(join(root, path)));
  const changed = new Map<string, number>();
  const seen = new Set<number>();
  const visit = async (path: string, isLink = false): Promise<void> => {
    const stats = await stat(path).catch(() => undefined);
    // A link to a package of the project's own leads to files that the tree holds.
    if (!stats || (isLink && !/node_modules/.test(await realpath(path)))) return;
    if (!stats.isDirectory())
      return void (stats.ctimeMs > since && stats.mtimeMs > since && changed.set(path, stats.mtimeMs));
    if (seen.has(stats.ino)) return;
    seen.add(stats.ino);
    const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
    const kept = entries.filter(({ name }) => RECORD.test(name) || !CACHE.test(name));
    await Promise.all(kept.map((entry) => visit(join(path, entry.name), entry.isSymbolicLink())));
  };
  for (const path of [...shared, ...environments]) await visit(join(root, path));

  const latest = (times: [string, number][]) => times.reduce((last, [, time]) => Math.max(last, time), 0);
  const installed = latest([...changed].filter(([path]) => RECORD.test(basename(path))));
  const byHand = [...changed].filter(([, time]) => time > installed + INSTALL_ENDS_WITHIN_MS);
  return { edition: latest([...changed]), byHand: byHand.map(([path]) => relative(root, path)).sort() };
}
