import { type Access, narrowed, READ_ONLY } from "../catalog/access.ts";
import type { Effort } from "../settings/effort-levels.ts";
import type { FallbackModel, Isolation, Limits } from "../settings/schema.ts";
import type { ProjectCheck } from "../verify/verification.ts";
import type { WorktreeLocation } from "../worktree/worktree.ts";
import type { Model } from "./run.ts";

/** A child as it was asked for. */
export interface StartInput extends Partial<Model>, Partial<Limits> {
  task: string;
  label?: string;
  effort?: Effort;
  preset?: string;
  instructions?: string;
  workingDirectory?: string;
  notifyParent?: boolean;
  fallbackModels?: FallbackModel[];
  outputSchema?: Record<string, unknown>;
  context?: "fresh" | "fork";
  isolation?: Isolation;
  check?: Check;
  verify?: boolean;
  /** Whether it gets a process of its own. Below another run it shares that run's. */
  detach?: boolean;
  /** Whether it does one item of a `foreach`. */
  isItem?: boolean;
  mergedByWorkflow?: boolean;
}

/** A command that must succeed before a child's task counts as done. */
export interface Check {
  command: string;
  /** The command as a person should read it. */
  shown: string;
  /** What was substituted reaches the command only through these. */
  variables: Record<string, string>;
  /** How often a failure goes back to the child. */
  retries: number;
  timeoutSeconds: number;
}

/** The new branch on which a workflow's work is to end. */
export interface BranchSpec {
  name: string;
  /** The commit at HEAD when the run began, and the branch that was checked out. */
  base: string;
  from?: string;
  /** Where a follow-up starts: the commit that the run has already delivered. */
  tip?: string;
  /** How many files with uncommitted changes were left out. */
  uncommitted: number;
}

/** How a run's changes are verified. */
export interface VerifySpec {
  checks: ProjectCheck[];
  /** Where they run, from the run's own folder. */
  folder: string;
  isOff?: boolean;
  /** Whether the run does a part of the work, so that a check that failed before may go on failing. */
  isPart?: boolean;
  /** Whether any verdict but `verified` fails the run. */
  strict?: boolean;
}

/** All that is needed to run a child again, in any process. */
export interface RunSpec {
  preset: string;
  /** The preset's text and the call's instructions. */
  role: string;
  cwd: string;
  access: Access;
  /** Whether the parent was in plan mode when it last addressed the child. */
  planMode: boolean;
  /** Whether the editor extension has started or addressed it, so that its auto-approval settings apply. */
  inExtension?: boolean;
  /** Whether it, or a run above it, has a process of its own that outlives its terminal. Nobody may be watching. */
  detached?: boolean;
  /** As asked for. The ceilings are applied each time it runs, so that a change of settings takes effect. */
  limits: Partial<Limits>;
  /** The preset's. Absent: that of the settings. */
  commandTimeoutSeconds?: number;
  fallbacks: Model[];
  /** For whichever model runs it. Absent: the provider's default. */
  effort?: Effort;
  outputSchema?: Record<string, unknown>;
  /** Where it is confined. It is the run's own where the ids match, and else an ancestor's. */
  worktree?: WorktreeLocation;
  /** For a workflow, which then has a worktree of its own. */
  branch?: BranchSpec;
  /** For a workflow: whether its worktree subagents run on other machines. */
  onWorkers?: boolean;
  check?: Check;
  verify?: VerifySpec;
  /** Whether a workflow merges its worktree as soon as it completes. */
  mergedByWorkflow?: boolean;
  /** A `workflow` has no model session: it starts its `step`s. Absent: an ordinary child. */
  kind?: "workflow" | "step";
}

export function accessOf({ access, planMode }: RunSpec): Access {
  return planMode ? narrowed(access, READ_ONLY) : access;
}
