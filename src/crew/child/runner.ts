import type { Access } from "../../catalog/access.ts";
import type { Message } from "../../context/messages.ts";
import type { PlannedPublication } from "../../guard/publications.ts";
import type { Model, Usage } from "../../ledger/run.ts";
import type { Effort } from "../../settings/effort-levels.ts";
import type { Settings } from "../../settings/schema.ts";
import type { WorktreeLocation } from "../../worktree/location.ts";
import type { Estimate } from "../limits/reservations.ts";
import type { Prices } from "../models/catalog.ts";

/** What the crew needs from an agent engine. */
export interface Runner {
  /** Runs one session from a prompt to its final reply, then frees it. Rejects when the session cannot run at all. */
  run(turn: Turn, supervisor: Supervisor): Promise<TurnEnd>;
  dispose(): Promise<void>;
}

export interface Turn extends Pick<Settings, "stallTimeoutSeconds" | "backend" | "remote" | "context"> {
  /** How many requests at once, for the providers that the user has limited. */
  providerConcurrency?: Settings["providerConcurrency"];
  runId: string;
  preset?: string;
  model: Model;
  effort?: Effort;
  /** Whether the editor extension's keys apply. */
  inExtension?: boolean;
  /** The user's own, which outrank what the provider and the engine say. */
  prices?: Prices;
  systemPrompt: string;
  history: Message[];
  prompt: string;
  workspace: string;
  cwd: string;
  /** Present where `cwd` lies in a worktree, made from the checkout `repo`. */
  worktree?: WorktreeLocation;
  access: Access;
  /** Offered whatever `access` says, each in place of any tool of the engine that has its name. */
  tools: ChildTool[];
  /** Ends the request in flight and any running command. */
  signal: AbortSignal;
}

/** The policy that every call of a child must pass, whatever its access. */
export interface ChildGuard {
  hooks: ChildHooks;
  /** Tells the user's file hook that the run's next calls will be screened here. */
  expectCalls(runId: string): void;
  screen(
    call: ToolCall,
    turn: Pick<Turn, "runId" | "cwd" | "access" | "worktree"> & { isDetached?: boolean },
  ): Promise<Screening>;
  /** For a command of the user's own, which is not screened. */
  publicationsOf(command: string, cwd: string): PlannedPublication[];
}

export type HookedTurn = Pick<Turn, "runId" | "preset" | "cwd" | "worktree" | "signal">;

/** The user's and the project's own commands, which run around each call. */
export interface ChildHooks {
  /** `changed` is the call as a hook would have it. */
  before(call: ToolCall, turn: HookedTurn): Promise<HookFeedback & { refusal?: string; changed?: ToolCall }>;
  /** `output` is present where a hook has replaced it. */
  after(call: ToolCall, result: ToolResult, turn: HookedTurn): Promise<HookFeedback & { output?: unknown }>;
}

export interface HookFeedback {
  /** For the model. */
  context: string[];
  /** For the user. */
  notes: string[];
  /** Why the run must end. */
  stop?: string;
}

export interface ToolResult {
  output: unknown;
  isError: boolean;
}

export interface Screening {
  /** Present where the call must not run. */
  refusal?: string;
  /** The paths that it is seen to write and to delete, absolute and with links followed. */
  writes: string[];
  deletes: string[];
  publications?: PlannedPublication[];
  /** Present where it is refused only until the user allows it. */
  held?: Hold;
}

export interface Hold {
  /** What `crew guard allow` takes. */
  id: string;
  isGranted(): boolean;
  /** Once granted, the same call passes one screening. */
  answer(isGranted: boolean): void;
}

export interface ChildTool {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
  /** Whether its calls must pass the guard and `approvals: ask`. The editor extension's settings hold either way. */
  needsScreening?: boolean;
  execute(input: unknown, call: { toolCallId?: string }): Promise<unknown>;
}

export type TurnEnd =
  | { kind: "replied"; text: string }
  /** The provider paused a reply, of which `text` is the first part. */
  | { kind: "paused"; text: string }
  | { kind: "aborted" }
  /** The model's window proved smaller than was thought. The next turn is folded to fit. */
  | { kind: "overflowed" }
  /** The supervisor has heard of the fault, and chose to wait. */
  | { kind: "retry" }
  /** `modelFault`: another model might do better. */
  | { kind: "failed"; cause: string; modelFault: boolean };

export interface ToolCall {
  id?: string;
  name: string;
  input: unknown;
  /** The whole call as a person would read it. */
  description: string;
}

/** A failed attempt that is the provider's doing. */
export interface ProviderFault {
  /** `reset` is before any reply and `cut` within one. `lasting` is one that no wait mends, such as a spent quota. */
  kind: "rate limit" | "outage" | "unreachable" | "reset" | "cut" | "lasting";
  cause: string;
  retryAfterMs?: number;
}

export interface Charge extends Usage {
  /** Whether a subscription has paid for it, so that its cost is only a list price. */
  isListPrice?: boolean;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  usage: Charge;
  /** Whether the request ended in an error. */
  hasFailed: boolean;
  /** Whether it ended at the model's output limit. */
  isCut: boolean;
}

/**
 * Only `allowed: true` lets a step go. A `reminder` is sent along with a request, or after a result. A `replacement`
 * takes the place of a call's input, or of its output.
 */
export type Decision = { allowed: true; reminder?: string; replacement?: unknown } | { allowed: false; reason: string };

export const ALLOWED: Decision = { allowed: true };
export const refused = (reason: string): Decision => ({ allowed: false, reason });
export const TURN_ENDED = refused("The turn has ended.");

/** The runner reports each step here, and takes no further one once the turn's signal is aborted. */
export interface Supervisor {
  /** Messages to add to the saved history. The first call carries the prompt. */
  record(messages: Message[]): void;
  beforeRequest(estimate: Estimate): Promise<Decision>;
  /** Resolves when the provider may be tried, for the engine's own retries too. */
  beforeAttempt(): Promise<Decision>;
  /** Unless this ends the turn, the request is to be tried again. */
  attemptFailed(fault: ProviderFault): Promise<void>;
  /** The next request waits for a place at the server, until `beforeRequest`. */
  queued(): void;
  streamed(text: string): void;
  afterRequest(reply: Reply): void;
  beforeTool(call: ToolCall): Promise<Decision>;
  /** `outputDigest` is the same for the same output. */
  afterTool(name: string, outputDigest: string): void;
  /** For a call that was allowed, before the model reads its result. */
  beforeResult(call: ToolCall, result: ToolResult): Promise<Decision>;
  filesChanged(absolutePaths: string[]): void;
}
