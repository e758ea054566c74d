import { relative } from "node:path";
import type { Crew } from "../../crew/crew.ts";
import { limitsOf } from "../../crew/limits/budget.ts";
import type { Order } from "../../ledger/orders.ts";
import type { Settings } from "../../settings/schema.ts";
import type { JobBrief } from "../protocol.ts";

/** The subagent as it stands, with the settings that decide what its work costs and how it is checked. */
export function briefOf(
  { ledger, project }: Crew,
  runId: string,
  settings: Settings,
  orders: readonly Order[],
  excludes: string,
): JobBrief {
  const { label, conversation, usage, progress } = ledger.runs.get(runId);
  const { worktree, ...spec } = ledger.runs.spec(runId);
  const { maxIterations, timeoutSeconds } = limitsOf(spec, settings);
  const history = ledger.runs.transcript(runId);
  const messages = orders.map(({ body }) => body);
  const store = project.handoffs(conversation);
  const said = JSON.stringify([spec.role, history, messages]);
  // A sweep's subagents may each have saved one, and every job would then carry them all.
  const named = store.list().filter(({ path }) => said.includes(JSON.stringify(path).slice(1, -1)));
  return {
    label,
    spec: {
      ...spec,
      cwd: relative(worktree?.path ?? "", spec.cwd).replaceAll("\\", "/"),
      // Its share stands for the caps on spending.
      limits: { maxIterations, timeoutSeconds },
      commandTimeoutSeconds: spec.commandTimeoutSeconds ?? settings.commandTimeoutSeconds,
    },
    origin: worktree?.origin ?? worktree?.repo ?? "",
    prepare: settings.worktrees.prepare,
    excludes,
    sandbox: { mode: settings.sandbox.mode, network: settings.sandbox.network },
    prices: settings.prices,
    model: progress.model,
    iterations: progress.iterations,
    elapsedMs: progress.elapsedMs,
    usage,
    history,
    messages,
    handoffs: Object.fromEntries(named.map(({ path }) => [path, store.read(path)])),
  };
}
