import { redact } from "../../guard/redact.ts";
import type { Plan } from "../../ledger/plan.ts";
import { clip } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";
import { describeVerification, type Verification } from "../../verify/verification.ts";

const WIDTH = 72;
const COMMIT_PART_CHARS = 4_000;
/** GitHub takes 65,536 characters for a pull request's description. */
const DESCRIPTION_PART_CHARS = 20_000;
const LISTED_FILES = 100;
/** What stands before the verb in a request. */
const LEAD_IN =
  /^([#>*-]+\s+|(please|kindly|(can|could|would|will) you|i('d| would)? (want|need|like)( you)? to|we (need to|should|must)|let's)[,\s]+)+/i;

type Task = Pick<Plan, "name" | "input">;

/** These texts are meant to be published. */
const publishable = (text: string, max: number) => redact(plain(clip(text.trim(), max)));

/** The task's first sentence, or as many of its clauses or words as fit. */
export function subjectOf({ name, input }: Task): string {
  const [line = ""] = publishable(input, COMMIT_PART_CHARS).replace(LEAD_IN, "").split("\n");
  const [sentence = ""] = line.replace(/\s+/g, " ").split(/(?<!\b(?:e\.g|i\.e|etc|vs))[.!?](?: |$)/);
  const start = sentence.slice(0, WIDTH + 1).toWellFormed();
  const clauses = /^.{20,}(?=[,;:] | \(| (?:so that|because|and|which) )/.exec(start)?.[0];
  const words = /^.+(?= )/.exec(start)?.[0].replace(/( (a|an|the|to|of|in|on|for|with|and|or|that|so))+$/, "");
  const subject = (sentence.length <= WIDTH ? sentence : (clauses ?? words ?? clip(start, WIDTH))).replace(
    /[\s,;:]+$/,
    "",
  );
  // A name from the code keeps its case.
  return subject.replace(/^[a-z](?=[a-z]*( |$))/, (letter) => letter.toUpperCase()) || `Run the ${name} workflow`;
}

export function commitMessageOf(task: Task, report: string): string {
  const subject = subjectOf(task);
  const asked = publishable(task.input, COMMIT_PART_CHARS);
  const saysMore = asked.replace(/\.$/, "").toLowerCase() !== subject.toLowerCase();
  // Git would take a heading for a comment when the user amends the commit.
  const body = [saysMore ? asked : "", publishable(report, COMMIT_PART_CHARS)].map((part) =>
    wrapped(part.replace(/^#+ +(.*?):?$/gm, "$1:")),
  );
  return `${[subject, ...body].filter(Boolean).join("\n\n")}\n`;
}

/** Indented lines are code, and stay as they are. */
function wrapped(text: string): string {
  const fill = (line: string) => line.replace(new RegExp(`(.{1,${WIDTH}}|\\S+)(?: +|$)`, "gy"), "$1\n").trimEnd();
  return text.replace(new RegExp(`^\\S.{${WIDTH},}$`, "gm"), fill);
}

const indented = (text: string) => text.replace(/^/gm, "    ");

export function descriptionOf(
  task: Task,
  report: string,
  [summary, ...files]: readonly string[],
  verification?: Verification,
): string {
  const more = files.length > LISTED_FILES ? [`and ${files.length - LISTED_FILES} more`] : [];
  const listed = indented(plain([...files.slice(0, LISTED_FILES), ...more].join("\n")));
  const sections = {
    Task: publishable(task.input, DESCRIPTION_PART_CHARS) || subjectOf(task),
    Checks: verification && indented(publishable(describeVerification(verification), COMMIT_PART_CHARS)),
    Report: publishable(report, DESCRIPTION_PART_CHARS).replace(/^#{2,5}(?= )/gm, "#$&"),
    Changes: `${summary}\n\n${listed}`,
  };
  return Object.entries(sections)
    .flatMap(([heading, text]) => (text ? `## ${heading}\n\n${text}\n` : []))
    .join("\n");
}

/** One line for the user's shell, in which every word stays one word and nothing is expanded. */
export function commandLine(words: readonly string[], platform = process.platform): string {
  const escaped = (word: string) =>
    platform === "win32" ? word.replace(/['\u2018-\u201b]/g, "$&$&") : word.replaceAll("'", "'\\''");
  return words.map((word) => (/^[\w./:-]+$/.test(word) ? word : `'${escaped(word)}'`)).join(" ");
}
