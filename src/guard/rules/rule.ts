import type { Action, Effect } from "../action.ts";
import type { Scene } from "../scene.ts";

/** What a rule may look at beside the action. */
export interface Situation extends Scene {
  /** Everything that the same call does. */
  actions: readonly Action[];
  isShared(branch: string): boolean;
  /** Tracked files with changes that are in no commit. It asks git, so call it last. */
  uncommitted(): readonly string[];
}

type Checks = { [Kind in Effect["kind"]]?: (action: Extract<Action, { kind: Kind }>, at: Situation) => boolean };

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

/** A check of a command's words: its name and arguments, with single spaces between them and one at the end. */
export function commandLike(...patterns: RegExp[]): NonNullable<Checks["run"]> {
  return ({ name, args }) => {
    const line = `${name} ${args.map((arg) => arg.replace(/\s/g, "_")).join(" ")} `.slice(0, 1000);
    return patterns.some((pattern) => pattern.test(line)) && !/ (--help|--dry-?run(=(?!none|false)\S+)?) /.test(line);
  };
}
