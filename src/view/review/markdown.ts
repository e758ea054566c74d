import type { Review } from "../../app/reading/review.ts";
import { INCOMPLETE, placeOf, published, tallyOf } from "./published.ts";

/** For a pull request's comment or a job's summary. */
export function asMarkdown(review: Review): string {
  const { findings, summary, scope, shortfall } = review;
  const sections = findings.flatMap((finding, index) => [
    `### ${index + 1}. ${finding.severity}: ${inline(finding.title)}`,
    inline(placeOf(finding)),
    block(finding.detail ?? ""),
  ]);
  return [
    "## Review",
    shortfall && `**${INCOMPLETE}** ${inline(shortfall)}`,
    `${tallyOf(review)}${scope ? ` It covers ${inline(scope)}.` : ""}`,
    ...sections,
    summary && `### What was checked\n\n${block(summary)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

const inline = (text: string) => escaped(published(text).replace(/\s+/g, " "));

/** Two spaces at a line's end keep the break. */
const block = (text: string) =>
  published(text)
    .split("\n")
    .flatMap((line) => escaped(line.trim()) || [])
    .join("  \n");

function escaped(line: string): string {
  return (
    line
      .replace(/[\\`*_[\]<>&|~#$]|^[-+=:]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
      // GitHub finds mentions and issue numbers after it has read the escapes, but not across a word joiner.
      .replace(/@(?=\w)|#(?=\d)/g, "$&&#8288;")
  );
}
