import type { Model } from "../../ledger/run.ts";

/** Cline's limits. `CLINE_PLUGIN_IMPORT_TIMEOUT_MS` changes the first. */
export const IMPORT_MS = 4_000;
export const SETUP_MS = 4_000;
export const HOOK_MS = 3_000;

export const HOOK_NAMES = [
  "beforeRun",
  "afterRun",
  "beforeModel",
  "afterModel",
  "beforeTool",
  "afterTool",
  "onEvent",
] as const;
export type HookName = (typeof HOOK_NAMES)[number];

export interface Discovery {
  /** The entry files, in the order in which Cline loads them. */
  entries: string[];
  /** Those of them that are turned off in Cline's settings. */
  disabled: string[];
}

export interface LoadRequest extends Partial<Model> {
  entry: string;
  cwd: string;
  /** Absent: the plugin is set up as when a hub starts. */
  sessionId?: string;
}

export type Registered = Record<
  "tools" | "commands" | "rules" | "builders" | "hooks" | "providers" | "automationEvents" | "mcpServers",
  string[]
>;

export interface Load {
  /** How far it came: Cline sees the file, has imported it, or has all that it contributes. */
  stage: "found" | "loaded" | "registered";
  name?: string;
  /** Import and setup together. */
  loadMs?: number;
  /** Absent at the stage `found`: the plugin is for other providers or models. */
  failure?: { phase: "import" | "setup" | "manifest" | "running" | "process"; message: string };
  registered?: Registered;
}

export interface HookTrial {
  name: string;
  ms: number;
  error?: string;
}

export interface BuilderTrial {
  name: string;
  /** The median on the slowest sample, and that sample's size. */
  ms: number;
  sample: string;
  error?: string;
  /** The first sample for which the same messages gave different answers. */
  impureOn?: string;
  /** The first tool call or result that it left without its partner. */
  orphan?: string;
}

/** What the probe's process answers. */
export interface ProbeFunctions {
  discover(where: { workspace: string } | { path: string }): Promise<Discovery>;
  load(request: LoadRequest): Promise<Load>;
  tryHook(request: LoadRequest, name: HookName): Promise<HookTrial>;
  tryBuilder(request: LoadRequest, index: number): Promise<BuilderTrial>;
  /** Runs the loaded plugin's clean-up. */
  release(): Promise<void>;
}

export interface ProbeEvents {
  log(line: string): void;
}
