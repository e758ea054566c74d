import type { ProgramRun } from "../action.ts";
import { type GitCall, gitCallOf } from "../git-call.ts";
import { absolute, exists, real } from "../paths.ts";
import { repositoryOf } from "../repository.ts";
import { parseOptions } from "../shell/options.ts";

/** The git command whose output is written over the files, and which of their changes that takes. */
export interface Restoration {
  source: GitCall;
  takes: "unstaged" | "tracked";
  pathspecs: string[];
}

/** A checkout by other means: the present changes applied in reverse, or an archive of a commit unpacked in place. */
export function restorationBy(run: ProgramRun, all: readonly ProgramRun[]): Restoration | undefined {
  const writer = writerOf(run);
  if (!writer) return undefined;
  for (const source of all.flatMap((other) => (other.isCaptured && gitCallOf(other)) || [])) {
    const { verb, options, folder } = source;
    if (verb !== writer.reads) continue;
    const { operands, afterDashes } = options;
    const named = operands.slice(0, operands.length - afterDashes.length);
    const revisions = named.filter((word) => !/[*?[]/.test(word) && !exists(absolute(folder, word)));
    const pathspecs = [...named.filter((word) => !revisions.includes(word)), ...afterDashes];
    if (verb === "archive") {
      if (real(writer.folder) === real(folder)) return { source, takes: "tracked", pathspecs };
      continue;
    }
    const showsFiles = revisions.length < 2 && !revisions[0]?.includes("..") && !options.has("--cached --staged");
    const isHere = repositoryOf(real(writer.folder)) === repositoryOf(real(folder));
    if (showsFiles && isHere && options.has("-R") !== writer.isReversed)
      return { source, takes: revisions.length > 0 ? "tracked" : "unstaged", pathspecs };
  }
  return undefined;
}

function writerOf(run: ProgramRun): { reads: string; folder: string; isReversed?: boolean } | undefined {
  const { name, args, cwd } = run;
  if (/^(g|bsd)?tar$/.test(name)) {
    const options = parseOptions([args[0]?.replace(/^-?/, "-") ?? "", ...args.slice(1)], "-f -C --directory");
    const folder = options.values("-C --directory").reduce(absolute, cwd);
    return options.has("-x --extract") && !options.has("-k -O") ? { reads: "archive", folder } : undefined;
  }
  if (/^g?patch$/.test(name)) {
    const options = parseOptions(args, "-p -d -i -o -F -r --directory");
    if (options.has("--dry-run -C -o --output")) return undefined;
    const folder = options.values("-d --directory").reduce(absolute, cwd);
    return { reads: "diff", folder, isReversed: options.has("-R --reverse") };
  }
  const git = gitCallOf(run);
  if (git?.verb !== "apply" || git.options.has("--cached --check --stat")) return undefined;
  return { reads: "diff", folder: git.folder, isReversed: git.options.has("-R --reverse") };
}
