import type { Ledger } from "../../../ledger/ledger.ts";
import type { Forecast } from "../../../ledger/pilot.ts";
import type { Job } from "../../../ledger/workflows.ts";
import { alignedTable } from "../../../text/aligned-table.ts";
import { counted, dollars, duration, tokenCount } from "../../../text/figures.ts";
import { hasFailedCheck, titleOf } from "../results.ts";

/** The items of a pilot with their checks and changes, and the forecast. */
export function describePilot(ledger: Ledger, pilot: readonly Job[], forecast: Forecast): string {
  const isCommand = pilot.some(({ result }) => result?.exitCode !== undefined);
  return `${isCommand ? commandTable(pilot) : subagentTable(ledger, pilot)}\n\n${describeForecast(forecast)}`;
}

function commandTable(pilot: readonly Job[]): string {
  const rows = pilot.map(({ item, state, result }) => [
    titleOf(item),
    result?.status ?? state,
    `${result?.exitCode ?? ""}`,
  ]);
  return alignedTable(["Item", "State", "Exit code"], rows);
}

function subagentTable(ledger: Ledger, pilot: readonly Job[]): string {
  const rows = pilot.map(({ item, state, childId, result }) => {
    const run = childId ? ledger.runs.get(childId) : undefined;
    const { verification, worktree, changes } = run?.progress ?? {};
    const hasPassed = run?.status === "completed" && ledger.runs.spec(run.id).check;
    const checks = verification?.verdict ?? (hasPassed ? "passed" : hasFailedCheck(run) ? "failed" : "none run");
    return [
      titleOf(item),
      childId ?? "",
      result?.status ?? state,
      checks,
      (worktree?.diffstat ?? changes?.diffstat)?.[0] ?? "none",
    ];
  });
  return alignedTable(["Item", "Id", "State", "Checks", "Changes"], rows);
}

function describeForecast({ items, tokens, cost, costRange, unpriced, seconds }: Forecast): string {
  const [least, most] = costRange.map((cost) => dollars({ cost, unpriced: false }));
  const range = least === most ? "" : ` If all are like the cheapest item or the dearest, that is ${least} or ${most}.`;
  const figures = `${dollars({ cost, unpriced })}, ${tokenCount(tokens)} tokens, ${duration(seconds * 1000)}`;
  return `Forecast for the other ${counted(items, "item")}: ${figures}.${range}`;
}
