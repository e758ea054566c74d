/** What the user did to end a piece of work. Its workflow cannot complete then, but nothing went wrong. */
export type UserEnding = "stopped" | "denied";

const STOP = /^(The user stopped it|It was stopped by the user)\./;
const DENIAL = /^(The user denied it|The user did not approve this command|still denied after)/;
/** How each fault begins in a workflow's reason: the step, and perhaps the item. */
const SUBJECT = /^[\w-]+(, .*?)?: /;

/** Stored reasons are plain text, so it goes by the crew's own words. */
function userEndingOf(reason = ""): UserEnding | undefined {
  return STOP.test(reason) ? "stopped" : DENIAL.test(reason) ? "denied" : undefined;
}

/** Nothing where any of them is a real failure. */
export function userEndingOfAll(reasons: readonly (string | undefined)[]): UserEnding | undefined {
  const endings = reasons.map(userEndingOf);
  return endings.includes(undefined) ? undefined : endings[0];
}

/** Nothing unless the run counts as failed, and only for what the user did. */
export function userEndingOfRun(status: string, reason = ""): UserEnding | undefined {
  if (status !== "failed") return undefined;
  const lines = reason.split("\n");
  if (!SUBJECT.test(lines[0] ?? "")) return userEndingOf(reason);
  return userEndingOfAll(lines.filter((line) => SUBJECT.test(line)).map((line) => line.replace(SUBJECT, "")));
}
