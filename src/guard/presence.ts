import { join } from "node:path";
import { ExpiringFiles } from "./expiring-files.ts";

const FRESH_MS = 60_000;
/** A reply of many calls announces the same proof before each. */
const RENEW_MS = 500;

export interface Proof {
  pid: number;
  /** The calls that the guard entry is about to judge. Absent for a subagent, all of whose calls the crew judges. */
  callIds?: string[];
}

/** How the file hook learns that a guard inside Cline will see the same call, and can refuse it without ending the run. */
export class Presence {
  readonly #proofs: ExpiringFiles<Proof>;
  readonly #referrals: ExpiringFiles<string>;
  #last?: { session: string; callIds?: string[]; at: number };

  constructor(folder: string) {
    this.#proofs = new ExpiringFiles(join(folder, "alive"), FRESH_MS);
    this.#referrals = new ExpiringFiles(join(folder, "referred"), 10 * FRESH_MS);
  }

  announce(session: string, callIds?: string[]): void {
    const last = this.#last;
    if (last?.session === session && last.callIds === callIds && Date.now() - last.at < RENEW_MS) return;
    try {
      this.#proofs.put(session, { pid: process.pid, callIds });
      this.#last = { session, callIds, at: Date.now() };
    } catch {
      // Without proof the file hook blocks by itself, which is safe.
    }
  }

  /** Nothing unless the proof is fresh, its process lives, and it covers the call. */
  proofFor(session: string, callId?: string): Proof | undefined {
    const proof = this.#proofs.get(session);
    if (!proof || (callId && proof.callIds?.includes(callId) === false)) return undefined;
    try {
      return proof.pid > 0 && process.kill(proof.pid, 0) ? proof : undefined;
    } catch {
      return undefined;
    }
  }

  /** Leaves a refusal for the guard entry to make. */
  refer(session: string, callId: string, refusal: string): void {
    this.#referrals.put(`${session}-${callId}`, refusal);
  }

  takeReferral(session: string, callId: string): string | undefined {
    return this.#referrals.take(`${session}-${callId}`);
  }
}
