import type { Review } from "../../app/reading/review.ts";
import type { Steps } from "../../ledger/plan.ts";
import { UsageError } from "../../system/errors.ts";
import { printable } from "../../text/clip.ts";
import { counted } from "../../text/figures.ts";
import { asAnnotations } from "../../view/review/github.ts";
import { asMarkdown } from "../../view/review/markdown.ts";
import { asSarif } from "../../view/review/sarif.ts";
import { atLeast } from "../../workflow/definition/findings.ts";
import { NothingToReview } from "../../workflow/review/change.ts";
import { hasFindings } from "../../workflow/run/plan.ts";
import { say, sayJson, warn } from "../terminal.ts";
import type { ReviewFlags } from "./review-flags.ts";

const WRITERS = { markdown: asMarkdown, github: asAnnotations, sarif: asSarif };

export const isForFindings = ({ format, failOn }: ReviewFlags) => Boolean(format ?? failOn);

/** Before anything is spent. */
export function requireFindings(steps: Steps, name: string): void {
  if (!Object.values(steps).some(hasFindings))
    throw new UsageError(`--fail-on and --format need findings, and no step of ${name} has "outputSchema: findings".`);
}

/** Prints the findings if a format was asked for, and sets the exit code. An incomplete review never passes. */
export function reportReview(review: Review, { format, failOn }: ReviewFlags): void {
  // Not through `say`: each format escapes a model's text itself, and annotations are meant to be obeyed.
  if (format) console.log(printable(WRITERS[format](review)));
  if (!failOn) return;
  const { length } = atLeast(failOn, review);
  if (length > 0) warn(`It fails with ${counted(length, "finding")} at or above ${failOn}.`);
  else if (review.shortfall) warn("It fails, because the review is incomplete.");
  if (length > 0 || review.shortfall) process.exitCode ||= 1;
}

/** An empty change passes, in the form that was asked for. Any other error is thrown on. */
export function passIfEmpty(error: unknown, flags: ReviewFlags): void {
  if (!(error instanceof NothingToReview)) throw error;
  const data = { findings: [], summary: error.message };
  if (flags.json) sayJson({ status: "completed", text: error.message, data });
  else (flags.format ? warn : say)(error.message);
  reportReview(data, flags);
}
