import type { Action, Effect } from "../action.ts";
import type { CallContext } from "../call-context.ts";

const LONGEST_WORD = 100;
const LONGEST_LINE = 1_000;

/** What a rule may look at beside the action. */
export interface RuleContext extends CallContext {
  /** Everything that the same call does. */
  actions: readonly Action[];
  isShared(branch: string): boolean;
  /** Tracked files with changes that are in no commit. It asks git, so call it last. */
  uncommitted(): readonly string[];
}

type Checks = { [Kind in Effect["kind"]]?: (action: Extract<Action, { kind: Kind }>, at: RuleContext) => boolean };

/** A built-in rule. It applies to an action for which the check of that kind holds. */
export interface Rule extends Checks {
  id: string;
  /** Absent: deny. */
  verdict?: "ask";
  reason: string;
  safer: string;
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
    return candidates.some((pattern) => pattern.test(line)) && !/ (--help|--dry-?run(=(?!none|false)\S+)?) /.test(line);
  };
}
