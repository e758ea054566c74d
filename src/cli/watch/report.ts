import type { Paths } from "../../cline/files/paths.ts";
import { counted } from "../../text/figures.ts";
import { writeReport } from "../../web/report.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function reportCommand(paths: Paths, name: string | undefined, file: string): Promise<void> {
  say(`Wrote ${counted(await withRuns(paths, (runs) => writeReport(runs, name, file)), "run")} to ${file}`);
}
