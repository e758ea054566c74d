import type { Paths } from "../../cline/files/paths.ts";
import type { MergeOptions } from "../../crew/worktrees/merging.ts";
import { describeMerge } from "../../view/outcomes.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function mergeCommand(paths: Paths, name: string | undefined, options: MergeOptions) {
  const { run, merge } = await withRuns(paths, (runs) => runs.merge(name, options));
  const files = merge.outcome === "merged" && !merge.into ? merge.diffstat.slice(1) : [];
  say([...files, describeMerge(run, merge)].join("\n"));
}
