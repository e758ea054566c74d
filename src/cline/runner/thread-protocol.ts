import type { MessagePort, Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import type { ChildTool, Decision, Supervisor, Turn, TurnEnd } from "../../crew/child/runner.ts";
import type { ProviderModels } from "../../crew/models/catalog.ts";
import type { EditorFiles } from "../files/editor-provider.ts";

/** A turn without the parts that cannot cross between threads. */
export type TurnData = Omit<Turn, "signal" | "tools"> & { tools: Omit<ChildTool, "execute">[] };

export interface ThreadOptions {
  /** Where the host's copy of `@cline/core` is. */
  sdkUrl: string;
  /** A folder that exists. Nothing is written there. */
  scratchDir: string;
  /** Cline's `providers.json`, which may give a model's window. */
  providersFile: string;
  editorFiles?: EditorFiles;
  /** Where the windows that providers' refusals have shown are kept. */
  learnedWindowsFile: string;
}

/** What the session thread does for the crew. */
export interface ThreadSide {
  load(): Promise<void>;
  /** Does ahead of time what the first local turn would. */
  warmUp(): Promise<void>;
  run(turn: TurnData): Promise<TurnEnd>;
  abort(runId: string): void;
  /** Needs no `load`, and of the options only `sdkUrl`. */
  modelsInCatalog(providerId: string): Promise<ProviderModels>;
}

/** What the crew does for the session thread. */
export interface CrewSide {
  ask(runId: string, method: keyof Supervisor, args: unknown[]): Promise<Decision>;
  /** The same, without waiting for an answer. Calls arrive in order. */
  tell(runId: string, method: keyof Supervisor, args: unknown[]): void;
  runTool(runId: string, name: string, input: unknown, toolCallId?: string): Promise<unknown>;
}

export function link<Remote extends object, Local extends object>(port: Worker | MessagePort, local: Local) {
  return createBirpc<Remote, Local>(local, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on("message", listener),
    eventNames: ["tell", "abort"] as never,
    timeout: -1,
  });
}
