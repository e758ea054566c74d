import type { Paths } from "../../cline/files/paths.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function approveCommand(paths: Paths, target?: string): Promise<void> {
  say(await withRuns(paths, (runs) => runs.decide("approve", target)));
}

export async function denyCommand(
  paths: Paths,
  target: string | undefined,
  words: string[],
  option = "",
): Promise<void> {
  const comment = [...words, option].join(" ").trim() || undefined;
  say(await withRuns(paths, (runs) => runs.decide("deny", target, comment)));
}
