import type { Paths } from "../../cline/files/paths.ts";
import { counted } from "../../text/figures.ts";
import { writeReport } from "../../web/report.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export async function reportCommand(paths: Paths, name: string | undefined, file: string): Promise<void> {
  const written = await withRuns(paths, (runs) => writeReport(runs, name, file));
  say(`Wrote ${counted(written.runs, "run")} to ${file}, with ${counted(written.hidden, "value")} hidden.`);
}
