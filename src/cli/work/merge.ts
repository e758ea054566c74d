import type { Paths } from "../../cline/files/paths.ts";
import { describeMerge } from "../../view/outcomes.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function mergeCommand(paths: Paths, name: string | undefined, { rebase }: { rebase?: boolean }) {
  const { run, merge } = await withRuns(paths, (runs) => runs.merge(name, rebase));
  const files = merge.outcome === "merged" && !merge.into ? merge.diffstat.slice(1) : [];
  say([...files, describeMerge(run, merge)].join("\n"));
}
