// The types of the package's main entry. The build ships this file as it is, so it imports nothing and holds no code.

/** Opens the crew of the project around `cwd`. Nothing is started yet. */
export declare function openCrew(options: CrewOptions): Promise<CrewClient>;

export interface CrewOptions {
  cwd: string;
  /** Takes the place of the environment of this process, for the settings and for the subagents' commands. */
  env?: Record<string, string | undefined>;
}

/** The runs that one client starts work in this process, and share one conversation's budget and handoffs. */
export interface CrewClient {
  start(input: StartInput): Promise<RunHandle>;
  runWorkflow(input: WorkflowInput): Promise<RunHandle>;
  /** A run of any process, by its id, the start of its id, or its label in this workspace. */
  get(id: string): Promise<RunHandle>;
  /** This workspace's runs, of any process, oldest first. */
  list(filter?: { status?: RunStatus | RunStatus[] }): Promise<RunHandle[]>;
  /** Interrupts the runs that still work in this process, and lets the process exit. They can be resumed. */
  close(): Promise<void>;
}

export interface RunHandle {
  readonly id: string;
  /** The run as it stands. */
  status(): Promise<RunState>;
  /** Waits for its end. A run that fails resolves too, with its status and reason. */
  result(): Promise<RunResult>;
  /** Its events and its children's, from its start to its end. */
  events(): AsyncIterable<RunEvent>;
  /** Steers it or answers its question. A subagent that has ended goes on in this process. */
  send(text: string): Promise<void>;
  /** Stops it with its commands and subagents, and waits for that. Its work so far is kept. */
  stop(): Promise<void>;
  /** Lets its waiting call run, or passes its gate. With the request's id, it rejects if another call is waiting by now. */
  approve(requestId?: string): Promise<void>;
  /** At a workflow's gate, the comment sends the work back along the gate's `loop`. */
  deny(requestId?: string, comment?: string): Promise<void>;
  /** Its own changes as a patch: the unmerged work in its worktree, or else what it has put in place. */
  diff(): Promise<string>;
  /** Applies its unmerged work to the files that it started from, all or nothing. With `here`, also on another branch. */
  merge(options?: { here?: boolean }): Promise<MergeResult>;
  /** Takes its changes out of the files again, all or nothing. With `redo`, it puts them back. */
  undo(options?: { redo?: boolean }): Promise<UndoResult>;
}

/** The fields mean what they mean to the tool `start_subagent`. */
export interface StartInput {
  task: string;
  label?: string;
  preset?: string;
  instructions?: string;
  providerId?: string;
  modelId?: string;
  effort?: string;
  workingDirectory?: string;
  isolation?: "none" | "worktree";
  verify?: boolean;
  outputSchema?: Record<string, unknown>;
  maxIterations?: number;
  maxTokens?: number;
  /** In US dollars. */
  maxCost?: number;
  timeoutSeconds?: number;
  /** It gets a process of its own, and goes on after `close`. */
  detach?: boolean;
}

export interface WorkflowInput {
  name: string;
  input?: string;
  /** Values for the inputs that its file names. */
  inputs?: Record<string, string | number | boolean>;
  /** How many tries the steps that build are to make. The best one lands. */
  attempts?: number;
  /** Puts a gate after its step `plan`, for `approve` or `deny`. */
  approvePlan?: boolean;
  /** For a review: the branch, tag or commit since which the change counts. */
  base?: string;
  maxTokens?: number;
  maxCost?: number;
  detach?: boolean;
}

export type EndStatus = "completed" | "failed" | "stopped" | "limit_reached" | "interrupted";
export type RunStatus = "queued" | "running" | "waiting" | EndStatus;

export interface RunState {
  id: string;
  label: string;
  status: RunStatus;
  kind: "subagent" | "workflow" | "step";
  /** The run that started it. */
  parentId: string | null;
  model: string;
  /** What a `waiting` run waits for. */
  request?: { kind: "question" | "approval"; id: string; text: string };
  /** Why it ended, where it did not complete. */
  reason?: string;
  /** Absent where it has no worktree. `unchosen` is a try that lost. */
  worktree?: "unmerged" | "merged" | "discarded" | "lost" | "unchosen";
  /** Present where its changes have been taken out. */
  undone?: true;
  tokens: number;
  /** In US dollars. `null` where a model had no price. */
  cost: number | null;
  elapsedMs: number;
}

export interface RunResult extends RunState {
  status: EndStatus;
  /** What the project's checks say of the git tree that it delivered. Absent where it was not to be verified. */
  verification?: {
    verdict: "verified" | "tests_changed" | "unverified" | "failed";
    tree: string | null;
    checks: { command: string; passed?: boolean; passedBefore?: boolean; passedWithOriginalTests?: boolean }[];
    reason?: string;
    changedTests?: string[];
    justification?: string;
    notes?: string[];
  };
  /** The whole final reply, or else what it had said so far. */
  text: string;
  /** The reply as a value, where it had an output schema. */
  data?: unknown;
  filesChanged: string[];
  /** The commands, its own and those of the runs below it, that push, publish or deploy. `failed`: the command line did. */
  publications: { kind: "push" | "publication" | "deployment"; command: string; sessionId: string; failed?: true }[];
  notes: string[];
}

export interface RunEvent {
  runId: string;
  /** A status that the run reached, or a deed such as `tool`, `check` or `merged`. More types may be added. */
  type: string;
  detail: string;
}

/** `ignored` names the files that were left out because git ignores them, and says where they are kept. */
export type MergeResult =
  /**
   * `into` is the run in whose worktree the changes landed, where that was not the user's checkout. `replaced` tells a
   * person where the versions are kept that the resolution of a conflict replaced.
   */
  | { outcome: "merged"; diffstat: string[]; into?: string; replaced?: string; ignored?: string }
  | { outcome: "nothing"; ignored?: string }
  /** Nothing was changed. */
  | { outcome: "conflict"; files: string[] }
  /** Nothing was changed, and the work is kept. `remedy` tells a person how to land it. */
  | { outcome: "held"; reason: string; remedy: string };

export type UndoResult =
  /** `diffstat` is what was done to the files. `unrecorded` are files that the run changed, and that it cannot reach. */
  | { outcome: "undone" | "redone"; diffstat: string[]; unrecorded: string[] }
  | { outcome: "nothing"; unrecorded: string[] }
  /** In both, nothing was changed. */
  | { outcome: "conflict"; files: string[] }
  | { outcome: "held"; reason: string; remedy: string };
