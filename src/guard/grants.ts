import { join } from "node:path";
import { sha256 } from "../text/builtin.ts";
import { clip } from "../text/clip.ts";
import { redact } from "./redact.ts";
import { Slips } from "./slips.ts";

const HOUR_MS = 3_600_000;
/** A host can run the hook twice for one call. */
const SAME_CALL_MS = 5_000;

export interface Question {
  id: string;
  /** Of the whole call and its place, so that a grant covers nothing else. */
  digest: string;
  workspace: string;
  call: string;
}

export function questionOf(workspace: string, call: string, identity: unknown): Question {
  const digest = sha256(JSON.stringify([workspace, identity]));
  return { id: digest.slice(0, 6), digest, workspace, call: clip(redact(call), 2_000) };
}

/** Calls that wait for the user's leave, and the leave that the user has given: for that call, once, within the hour. */
export class Grants {
  readonly #asked: Slips<Question>;
  readonly #granted: Slips<Question>;
  readonly #spent: Slips<string>;

  constructor(folder: string) {
    this.#asked = new Slips(join(folder, "asked"), HOUR_MS);
    this.#granted = new Slips(join(folder, "granted"), HOUR_MS);
    this.#spent = new Slips(join(folder, "spent"), SAME_CALL_MS);
  }

  ask(question: Question): void {
    this.#asked.put(question.digest, question);
  }

  isGranted({ digest }: Question): boolean {
    return this.#granted.get(digest) !== undefined;
  }

  /** With a `callId`, the same call may present the grant again for a moment. */
  spend({ digest }: Question, callId?: string): boolean {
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
    this.#granted.put(question.digest, question);
    this.#asked.take(question.digest);
    return `Allowed once, within the hour: ${question.call}\nTell the agent to make the same call again.`;
  }
}
