import type { Paths } from "../../cline/files/paths.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function discardCommand(paths: Paths, name: string): Promise<void> {
  const { id } = await withRuns(paths, (runs) => runs.discard(name));
  say(`Discarded the worktree of ${id}.`);
}
