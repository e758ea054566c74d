import { onlyTheUserCan } from "../../app/only-user.ts";
import type { RunControl } from "../../app/run-control.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { servePage } from "../../web/server.ts";
import { say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

export function uiCommand(paths: Paths, { port = 0, all }: { port?: number; all?: boolean }): Promise<void> {
  onlyTheUserCan("open the crew's page, which can approve calls");
  return withRuns(paths, (runs) => serve(runs, port), all);
}

async function serve(runs: RunControl, port: number): Promise<void> {
  const server = await servePage(runs, port);
  const ended = new Promise((end) => process.once("SIGINT", end).once("SIGTERM", end));
  // No browser is started, because its arguments would show the token to every process.
  say(server.link);
  console.error("Open this link in a browser. It can approve commands, so keep it to yourself. Ctrl-C ends it.");
  await ended;
  await server.close();
}
