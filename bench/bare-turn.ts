import { FULL_ACCESS } from "../src/catalog/access.ts";
import type { Supervisor, Turn } from "../src/crew/child/runner.ts";
import { SCRIPTED } from "../src/testing/scratch-home.ts";

/** Saves, meters and guards nothing. */
export const IDLE = new Proxy({}, { get: () => async () => ({ allowed: true }) }) as Supervisor;

export function bareTurn(index: number, cwd: string, systemPrompt: string, prompt: string): Turn {
  return {
    runId: `crew_${index}`,
    model: SCRIPTED,
    systemPrompt,
    prompt,
    history: [],
    workspace: cwd,
    cwd,
    access: FULL_ACCESS,
    tools: [],
    backend: "local",
    stallTimeoutSeconds: 300,
    remote: {},
    context: {},
    signal: new AbortController().signal,
  };
}
