import type { Objection } from "./objection.ts";
import { RULES } from "./rules/index.ts";

export const NO_OTHER_WAY = "Do the task without it, or tell the user why it is needed.";
const ONLY_REPORT = "Your shell is read-only, so report what should be changed.";
/** The other objections have the user's own words, or suggest no command. */
const ADVISING = new Set([...RULES.map(({ id }) => id), "worktree", "read-only-shell"]);
const ADVISING_TO_LOOK = new Set(["secret-read", "read-only-shell", "self-protection"]);

/**
 * Leaves out each sentence of a "Safer" that cannot be followed where it is given. A command that it suggests stands in
 * backticks, with `<name>` for what the reader fills in.
 */
export function withFollowableAdvice(
  objection: Objection,
  { readOnlyShell }: { readOnlyShell?: boolean },
  isAllowed: (command: string) => boolean,
): Objection {
  const commandsIn = (sentence: string) =>
    [...sentence.matchAll(/`([^`]+)`/g)].map(([, command = ""]) => command.replace(/<(\w+)>/g, "some-$1"));
  const known = new Map<string, string>();
  const followable = ({ rule, safer }: Objection) => {
    if (!ADVISING.has(rule)) return safer;
    if (readOnlyShell && !ADVISING_TO_LOOK.has(rule)) return ONLY_REPORT;
    const isKept = (sentence: string) => commandsIn(sentence).every(isAllowed);
    if (!known.has(safer))
      known.set(
        safer,
        safer
          .split(/(?<=\.) (?=[A-Z])/)
          .filter(isKept)
          .join(" "),
      );
    return known.get(safer) || NO_OTHER_WAY;
  };
  const refused = objection.refused?.map((each) => ({ ...each, safer: followable(each) }));
  return { ...objection, safer: followable(objection), ...(refused && { refused }) };
}
