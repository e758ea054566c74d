import type { Action, Effect } from "../action.ts";
import type { CallContext } from "../call-context.ts";
import { isDryRun } from "./dry-run.ts";

const LONGEST_WORD = 100;
const LONGEST_LINE = 1_000;

/** The files that had changes before a worktree was made, which a discard there would take back in the merge. */
export interface InheritedWork {
  uncommitted: readonly string[];
  /** Those of them whose changes are not in the index either. */
  unstaged: readonly string[];
}

/** What a rule may look at beside the action. */
export interface RuleContext extends CallContext {
  /** Everything that the same call does. */
  actions: readonly Action[];
  isShared(branch: string): boolean;
  /** Tracked files with changes that are in no commit, and may be another's. It asks git, so call it last. */
  uncommitted(): readonly string[];
  /** Present in the caller's own worktree, where every other change is the caller's to lose. */
  inherited?: InheritedWork;
  /** Whether the call is made in a detached run. */
  isDetached: boolean;
}

type Checks = { [Kind in Effect["kind"]]?: (action: Extract<Action, { kind: Kind }>, at: RuleContext) => boolean };

/** A built-in rule. It applies to an action for which the check of that kind holds. */
export interface Rule extends Checks {
  id: string;
  /** Absent: deny. */
  verdict?: "ask";
  reason: string;
  /** A sentence of it is left out wherever a command that it has in backticks would be refused. */
  safer: string;
  /** Whether it may let a call pass once it knows what is `inherited`. */
  sparesOwnWork?: boolean;
  /** Commands that this rule stops, and look-alikes that no rule may stop. A test judges them all. */
  stops: string[];
  passes: string[];
}

/**
 * A check of a command's words: its name and arguments, with single spaces between them and one at the end. A pattern
 * must spell out its programs' names. It is compiled only for those, because the file hook starts cold.
 */
export function commandLike(...patterns: RegExp[]): NonNullable<Checks["run"]> {
  return ({ name, args }) => {
    const [stem = ""] = name.toLowerCase().split(/[^a-z]/);
    const candidates = patterns.filter(({ source }) => source.toLowerCase().includes(stem));
    if (candidates.length === 0) return false;
    const words = [name, ...args].map((word) => word.slice(0, LONGEST_WORD).replace(/\s/g, "_"));
    const line = `${words.join(" ").slice(0, LONGEST_LINE)} `;
    return candidates.some((pattern) => pattern.test(line)) && !isDryRun({ name, args });
  };
}
