import type { Paths } from "../../cline/files/paths.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

/** `crew approve` and `crew deny`. */
export async function decideCommand(paths: Paths, verdict: "approve" | "deny", target?: string): Promise<void> {
  say(await withRuns(paths, (runs) => runs.decide(verdict, target)));
}
