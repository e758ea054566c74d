export interface Objection {
  verdict: "ask" | "deny";
  /** A built-in rule's id, or the text of one of the user's. */
  rule: string;
  /** The action objected to. */
  subject: string;
  reason: string;
  safer: string;
  /** What is wrong with the shape of the input, where that is the only fault. */
  malformed?: string;
  /** Present for a call with several commands: each one that is objected to, this objection's own included. */
  refused?: (Objection & { command: string })[];
}
