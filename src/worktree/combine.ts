import type { Git } from "../system/git.ts";
import { mergeTrees } from "./three-way.ts";

/** What one piece of work did, as two trees. */
export interface Edit {
  before: string;
  after: string;
}

/** The tree with the edit made to it, or nothing where they conflict. Touches no file. */
export async function withEdit(git: Git, tree: string, { before, after }: Edit): Promise<string | undefined> {
  if (tree === before) return after;
  const merged = await mergeTrees(git, before, { child: after, parent: tree });
  return merged.conflicts.length === 0 ? merged.tree : undefined;
}

/**
 * The tree with the merges made to it in order, and with nothing of what others wrote between them. A merge that rests
 * on such a change is left out, as is one whose trees `crew clean` has removed.
 */
export async function withMerges(git: Git, tree: string, merges: readonly Edit[]): Promise<string> {
  let result = tree;
  for (const merge of merges.slice(merges.findLastIndex(({ after }) => after === tree) + 1))
    result = (await withEdit(git, result, merge).catch(() => undefined)) ?? result;
  return result;
}
