import { join } from "node:path";
import { sha256 } from "../system/builtin.ts";
import { clip } from "../text/clip.ts";
import { ExpiringFiles } from "./expiring-files.ts";
import { redact } from "./redact.ts";

const HOUR_MS = 3_600_000;
/** A host can run the hook twice for one call. */
const SAME_CALL_MS = 5_000;

export interface HeldCall {
  id: string;
  /** Of the whole call and its place, so that a grant covers nothing else. */
  digest: string;
  workspace: string;
  call: string;
}

export function heldCallOf(workspace: string, call: string, identity: unknown): HeldCall {
  const digest = sha256(JSON.stringify([workspace, identity]));
  return { id: digest.slice(0, 6), digest, workspace, call: clip(redact(call), 2_000) };
}

/** Calls that wait for the user's leave, and the leave that the user has given: for that call, once, within the hour. */
export class HeldCalls {
  readonly #asked: ExpiringFiles<HeldCall>;
  readonly #granted: ExpiringFiles<HeldCall>;
  readonly #spent: ExpiringFiles<string>;

  constructor(folder: string) {
    this.#asked = new ExpiringFiles(join(folder, "asked"), HOUR_MS);
    this.#granted = new ExpiringFiles(join(folder, "granted"), HOUR_MS);
    this.#spent = new ExpiringFiles(join(folder, "spent"), SAME_CALL_MS);
  }

  ask(question: HeldCall): void {
    this.#asked.put(question.digest, question);
  }

  answer(question: HeldCall, isGranted: boolean): void {
    if (isGranted) this.#granted.put(question.digest, question);
    this.#asked.take(question.digest);
  }

  isGranted({ digest }: HeldCall): boolean {
    return this.#granted.get(digest) !== undefined;
  }

  /** With a `callId`, the same call may present the grant again for a moment. */
  spend({ digest }: HeldCall, callId?: string): boolean {
    if (!this.#granted.take(digest)) return callId !== undefined && this.#spent.get(digest) === callId;
    if (callId !== undefined) this.#spent.put(digest, callId);
    return true;
  }

  /** Without an id, the one call that waits in `workspace`. Returns what to tell the user. */
  allow(workspace: string, id?: string): string {
    const waiting = this.#asked
      .all()
      .filter((question) => (id ? question.id === id : question.workspace === workspace));
    const [question] = waiting;
    if (!question)
      throw new Error(id ? `No call with the id "${clip(id, 40)}" is waiting.` : "No call is waiting here.");
    if (waiting.length > 1)
      throw new Error(
        `Several calls are waiting. Give one's id:\n${waiting.map(({ id, call }) => `${id}  ${call}`).join("\n")}`,
      );
    this.answer(question, true);
    return `Allowed once, within the hour: ${question.call}\nTell the agent to make the same call again.`;
  }
}
