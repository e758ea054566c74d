import { clip } from "../../text/clip.ts";
import type { ReplyOutcome } from "../child/reply-check.ts";
import { askToJustify, askToMend, outputOf } from "./feedback.ts";
import type { RunVerifier } from "./run-verifier.ts";

const MENDING_CHANCES = 2;
const JUSTIFICATION_CHARS = 1500;

/** Decides whether a verdict ends a child's task. A failure goes back to it a few times, and changed tests once. */
export class VerdictCheck {
  readonly #verifier: RunVerifier;
  readonly #history: () => unknown;
  #failures = 0;
  #hasAsked = false;

  constructor(verifier: RunVerifier, history: () => unknown) {
    this.#verifier = verifier;
    this.#history = history;
  }

  async check(reply: Exclude<ReplyOutcome, { correction: string }>): Promise<ReplyOutcome> {
    const verification = await this.#verifier.verify();
    if (verification?.verdict === "failed") {
      if (this.#failures++ < MENDING_CHANCES) return { correction: askToMend(verification) };
      return { ...reply, status: "failed", verification, reason: `${verification.reason}\n${outputOf(verification)}` };
    }
    if (verification?.verdict !== "tests_changed") return { ...reply, verification };
    const correction = askToJustify(verification);
    const opening = JSON.stringify(correction.split("\n")[0]).slice(1, -1);
    if (this.#hasAsked || JSON.stringify(this.#history()).includes(opening))
      return {
        ...reply,
        verification: { ...verification, justification: clip(reply.text ?? "", JUSTIFICATION_CHARS) },
      };
    this.#hasAsked = true;
    return { correction };
  }
}
