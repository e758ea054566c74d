import { readdirSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import picomatch from "picomatch";
import type { Step, Steps } from "../../ledger/plan.ts";
import type { Environment } from "../../system/environment.ts";
import { clip } from "../../text/clip.ts";
import { listFiles, repositoryRoot } from "../../worktree/worktree.ts";
import { dataSourceOf } from "../definition/graph.ts";
import { MAX_ITEMS } from "../definition/schema.ts";
import { fill, nameOf, type Values, valueAt } from "../definition/template.ts";

/** What a step's `foreach` stands for just now. */
export async function itemsOf(step: Step, steps: Steps, values: Values, cwd: string, env: Environment) {
  const source = dataSourceOf(step, steps);
  const items =
    typeof step.foreach !== "string"
      ? step.foreach
      : source
        ? valueAt(source, values)
        : await matching(fill(step.foreach, values), cwd, env);
  if (!Array.isArray(items))
    throw new Error(`foreach needs a list, and ${source && nameOf(source)} is ${clip(JSON.stringify(items), 200)}`);
  if (items.length > MAX_ITEMS) throw new Error(`foreach takes at most ${MAX_ITEMS} items, and has ${items.length}.`);
  return items as unknown[];
}

async function matching(glob: string, cwd: string, env: Environment): Promise<string[]> {
  const pattern = isAbsolute(glob) ? relative(cwd, glob) : glob;
  const isMatch = picomatch(pattern, { dot: true });
  const inGit = await repositoryRoot(cwd, env).then(Boolean, () => false);
  const files = (inGit ? await listFiles(cwd, env) : filesUnder(cwd, "")).filter((file) => isMatch(file));
  // Most likely a mistake, which would otherwise pass for a finished step.
  if (files.length === 0) throw new Error(`foreach: no file in ${cwd} matches "${clip(glob, 200)}".`);
  return files.map((file) => (file.startsWith("-") ? `./${file}` : file));
}

function filesUnder(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && name !== ".git")
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(root, `${folder}${entry.name}/`) : folder + entry.name))
    .sort();
}
