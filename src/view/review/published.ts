import type { Review } from "../../app/reading/review.ts";
import { redact } from "../../guard/redact.ts";
import { clip } from "../../text/clip.ts";
import { counted } from "../../text/figures.ts";
import { plain } from "../../text/plain.ts";
import { type Finding, SEVERITIES } from "../../workflow/definition/findings.ts";

const MAX_TEXT_CHARS = 4_000;

/** A model's text as it may be published: bounded, and without secrets or control characters. */
export const published = (text: string): string => redact(plain(clip(text.trim(), MAX_TEXT_CHARS))).toWellFormed();

export const placeOf = ({ file, line }: Finding): string => (file ? `${file}${line ? `:${line}` : ""}` : "");

/** A finding's file, if it can be one of the repository's. */
export const fileOf = ({ file }: Finding): string | undefined =>
  file && !/^(\/|\w+:|\.\.(\/|$))|\p{Cc}/u.test(file) ? file.toWellFormed() : undefined;

/** All that a finding says, for a reader that shows its place apart. */
export const messageOf = (finding: Finding): string =>
  published([finding.title, finding.detail, !fileOf(finding) && placeOf(finding)].filter(Boolean).join("\n\n")) ||
  "The reviewer gave no title.";

/** Such as "2 findings: 1 critical, 1 minor." */
export function tallyOf({ findings }: Review): string {
  const counts = SEVERITIES.flatMap((severity) => {
    const { length } = findings.filter((it) => it.severity === severity);
    return length > 0 ? `${length} ${severity}` : [];
  });
  return findings.length > 0 ? `${counted(findings.length, "finding")}: ${counts.join(", ")}.` : "No findings.";
}

export const INCOMPLETE = "The review is incomplete.";
