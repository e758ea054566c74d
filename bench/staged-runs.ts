import { FULL_ACCESS } from "../src/catalog/access.ts";
import type { Message } from "../src/context/messages.ts";
import { newRunId } from "../src/crew/run-id.ts";
import type { Ledger } from "../src/ledger/ledger.ts";
import type { Progress } from "../src/ledger/run.ts";
import type { RunSpec } from "../src/ledger/spec.ts";
import { SCRIPTED } from "../src/testing/index.ts";

export const PROGRESS: Progress = {
  model: SCRIPTED,
  text: "",
  notes: [],
  filesChanged: [],
  iterations: 1,
  elapsedMs: 0,
};

export interface StagedRun {
  workspace: string;
  conversation: string;
  label: string;
  parentId?: string;
  messages?: Message[];
}

/** Writes a running child as its host would, without the minutes that a thousand real ones take. */
export function stageRun(ledger: Ledger, { messages = [], parentId, ...run }: StagedRun): string {
  const id = newRunId();
  const spec: RunSpec = {
    preset: "anvil",
    role: "As long as a bundled preset. ".repeat(70),
    cwd: run.workspace,
    access: FULL_ACCESS,
    planMode: false,
    limits: {},
    fallbacks: [],
  };
  const usage = { tokens: 12_000, cost: 0.04, unpriced: false };
  ledger.runs.add({ ...run, id, parentId: parentId ?? null, progress: PROGRESS }, spec, ledger.hostId);
  ledger.runs.update(id, { ...PROGRESS, activity: "thinking" }, "running");
  ledger.runs.appendMessages(id, messages);
  ledger.runs.addUsage(id, usage);
  ledger.conversations.charge(run.conversation, { ...usage, children: 1 });
  return id;
}

/** The last sixteen are left running. */
export function stageWave(ledger: Ledger, workspace: string, conversation: string, count: number): string[] {
  return ledger.transaction(() =>
    Array.from({ length: count }, (_, index) => {
      const label = `src/module-${index + 1}.js`;
      const messages = [{ role: "user", content: `Convert ${label}.` }];
      const id = stageRun(ledger, { workspace, conversation, label, messages });
      if (index < count - 16) ledger.finish(id, "completed", PROGRESS);
      return id;
    }),
  );
}
