import type { Message } from "../../context/messages.ts";
import type { Order } from "../../ledger/orders.ts";
import type { Run } from "../../ledger/run.ts";
import { accessOf, type RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import { pricesInSettings } from "../models/prices.ts";
import { briefing } from "./briefing.ts";
import type { RunRecorder } from "./run-recorder.ts";
import type { Turn } from "./runner.ts";

/** What the runner is told for a child's next turn. */
export function turnOf(
  { run, recorder, settings }: { run: Run; recorder: RunRecorder; settings: Settings },
  spec: RunSpec,
  history: Message[],
  messages: readonly Order[],
  hasReadOnlySandbox: boolean,
): Omit<Turn, "tools" | "signal"> {
  return {
    runId: run.id,
    preset: spec.preset,
    model: recorder.progress.model,
    prices: pricesInSettings(settings, recorder.progress.model),
    effort: spec.effort,
    inExtension: spec.inExtension,
    systemPrompt: briefing.system(spec, hasReadOnlySandbox),
    history,
    prompt: messages.map(({ body }) => body).join("\n\n") + briefing.place(spec, history),
    workspace: run.workspace,
    cwd: spec.cwd,
    worktree: spec.worktree,
    access: accessOf(spec),
    backend: settings.backend,
    remote: settings.remote,
    context: settings.context,
    providerConcurrency: settings.providerConcurrency,
    stallTimeoutSeconds: settings.stallTimeoutSeconds,
  };
}
