import { portableSdk } from "../../cline/runner/portable-sdk.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Choices } from "../choices.ts";
import type { OpenProject } from "../project.ts";
import { startProcess } from "./process.ts";

/** Gives an admitted run a process of its own, and resolves once that has taken it up. */
export async function launchDetached(runId: string, ledger: Ledger, project: OpenProject, choices: Choices) {
  const { paths, env, workspace, cwd, app, resolveSdk } = project.options;
  const isOnlyOne = () => ledger.runs.active().every(({ id }) => id === runId || !ledger.runs.spec(id).detached);
  const sdkUrl = await portableSdk(resolveSdk(), paths.sdkCopies, isOnlyOne);
  const keeper = startProcess("keeper", { runId, paths, workspace, cwd, sdkUrl, app, choices }, env);
  const exit = await Promise.race([keeper.ready, keeper.exited]);
  keeper.leave();
  if (exit && exit.code !== 0) throw new Error(`Its process could not start: ${exit.cause}`);
}
