import type { Run } from "../ledger/run.ts";
import { describeVerification } from "../verify/verification.ts";

/** The verdict leads, unless a report begins by saying that there is no change for it to speak of. */
export function describeResult({ progress: { verification, text, filesChanged } }: Run): string {
  if (!verification) return text;
  const lead = (filesChanged.length === 0 && /^Nothing was changed.*\n\n/.exec(text)?.[0]) || "";
  return `${lead}${describeVerification(verification)}\n\n${text.slice(lead.length)}`;
}
