// Gives the sweep's items to Cline sessions and nothing else: no ledger, guard, worktree or workflow.
import * as sdk from "@cline/core";
import { SessionPool } from "../src/cline/runner/session-pool.ts";
import { bareTurn, IDLE } from "./bare-turn.ts";

const cwd = process.cwd();
const pool = new SessionPool(sdk, {
  sdkUrl: "",
  scratchDir: cwd,
  providersFile: "",
  learnedWindowsFile: "",
});
const roles = ["You are phantom", ...process.argv.slice(2).map(() => "You are anvil")];

for (const [index, role] of roles.entries()) {
  const system = `${role}. Working directory: ${cwd} (here)`;
  await pool.run(bareTurn(index, cwd, system, `Change this one file: ${process.argv[index + 1]}`), IDLE);
}
process.exit();
