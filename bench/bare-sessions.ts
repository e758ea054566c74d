// Gives the sweep's items to Cline sessions and nothing else: no ledger, guard, worktree or workflow.
import * as sdk from "@cline/core";
import { FULL_ACCESS } from "../src/catalog/access.ts";
import { SessionPool } from "../src/cline/session-pool.ts";
import type { Supervisor } from "../src/crew/runner.ts";
import { SCRIPTED } from "../src/testing/index.ts";

const cwd = process.cwd();
const pool = new SessionPool(sdk, { sdkUrl: "", mark: "bench", scratchDir: cwd, providersFile: "", skillFolders: [] });
const idle = new Proxy({}, { get: () => async () => undefined }) as Supervisor;
const roles = ["You are phantom", ...process.argv.slice(2).map(() => "You are anvil")];

for (const [index, role] of roles.entries()) {
  const turn = {
    runId: `crew_${index}`,
    model: SCRIPTED,
    systemPrompt: `${role}. Working directory: ${cwd} (here)`,
    prompt: `Change this one file: ${process.argv[index + 1]}`,
    history: [],
    workspace: cwd,
    cwd,
    access: FULL_ACCESS,
    tools: [],
    remote: {},
    context: {},
    signal: new AbortController().signal,
  };
  await pool.run({ ...turn, backend: "local" }, idle);
}
process.exit();
