export const SELF_APPROVAL_REFUSAL = "Only the user can approve or deny a subagent's call. Tell them what is waiting.";

/** Whether a shell command would answer an approval. It stops a helpful model, not a determined one. */
export function decidesApproval(command: string): boolean {
  return /\bcrew(\.m?js)?["']?\s+(--\s+)?["']?(approve|deny)\b/.test(command);
}
