import type { Verdict } from "../verify/verification.ts";

/** How one try of a job with `attempts` fared. */
export interface Standing {
  /** From 1. */
  try: number;
  /** Absent where it could not begin. */
  sessionId?: string;
  model: string;
  /** Its verdict, or why it has none. */
  checks: Verdict | "unfinished";
  /** Why it did not complete. */
  reason?: string;
  files: number;
  added: number;
  removed: number;
  /** The other tries, by number, whose new tests it passes and fails. */
  passes: number[];
  fails: number[];
  /** Whether its new tests could run on no other try, because they need names of its own. */
  hasPrivateTests?: boolean;
}

export interface Ranking {
  /** The winner first. */
  standings: Standing[];
  decidedBy: "checks" | "tests" | "reviewer" | "size" | "user";
  /** The reviewer's reason, or why no reviewer decided. */
  remark?: string;
}

/** The tries of one job. Once they are ranked, the job's `childId` is the winner. */
export interface Attempts {
  /** In the order of their numbers. `null`: it has not begun. */
  tries: (string | null)[];
  /** Who was asked to settle a tie, and between which versions of the tries. */
  review?: { childId: string; subject: string };
  ranking?: Ranking;
}
