import type { Environment } from "../system/environment.ts";

/** Where a sandboxed command works, and what is the user's around it. */
export interface SandboxPlace {
  /** The folders that it works on, the main one first: its worktree, or else the workspace. */
  roots: [string, ...string[]];
  /** For a worktree, the checkouts that it was made from. */
  origins: string[];
  home: string;
  /** The user's environment, which no command has changed. */
  env: Environment;
  /** The files and folders of the crew, the guard and Cline, which no setting opens to writing. */
  guarded: string[];
  /** Those of them that hold keys, and the folders in those that hold none. */
  keys: { hidden: string[]; shown: string[] };
  /** The folder of all worktrees. */
  worktrees: string;
  /** The folder in which each running sandbox has its own. */
  sandboxes: string;
}

/** What a command may do there. */
export interface SandboxPolicy {
  /** It can then write nothing, and has no network. */
  isReadOnly: boolean;
  /** More that it may write, as absolute paths. */
  write: string[];
  /** Absent: all. */
  hosts?: string[];
}

export interface Denial {
  rule: `sandbox-${"write" | "read" | "network"}`;
  subject: string;
  /** For the model. */
  reason: string;
  /** For the user: the setting that would allow it. */
  remedy: string;
}

/** The terms for one call of a run. */
export interface Confinement {
  runId: string;
  place: SandboxPlace;
  policy: SandboxPolicy;
  onDenial(denial: Denial): void;
}
