import type { Paths } from "../cline/paths.ts";
import { readManifest } from "../cline/user-files.ts";
import { orderAbort } from "../crew/control.ts";
import { Ledger } from "../ledger/ledger.ts";

/** The CLI ends a run at its third failed call in a row, and a refused exit counts as one. */
const MAX_REMINDERS = 2;
/** Inside the 3 s that a hook gets. */
const LEDGER_PATIENCE_MS = 1_500;

/** Ties the parent's run to its children's: a one-shot waits for them, and an abort takes them along. */
export class ParentHold {
  readonly #conversation: string;
  readonly #paths: Paths;
  readonly #ledger: Ledger;
  #remindedOf = "";
  #reminders = 0;

  constructor(conversation: string, paths: Paths) {
    this.#conversation = conversation;
    this.#paths = paths;
    this.#ledger = new Ledger(paths, LEDGER_PATIENCE_MS);
  }

  /** What to tell a parent that is about to finish too early. Nothing where it may go, or will not listen. */
  reminder(): string | undefined {
    const owed = this.#ledger.notices.unseen(this.#conversation).flatMap(({ runId, push }) => (push ? runId : []));
    if (owed.length === 0 || readManifest(this.#paths, this.#conversation)?.interactive !== false) return undefined;
    // The count starts again only when a result has come or a child has started, so that it stays bounded.
    this.#reminders = owed.join() === this.#remindedOf ? this.#reminders + 1 : 1;
    this.#remindedOf = owed.join();
    if (this.#reminders > MAX_REMINDERS) return undefined;
    return `Do not finish yet: ${owed.length} subagent(s) still owe you a result, and would be cut off. Call wait_subagents now, then finish.`;
  }

  hasWork(): boolean {
    return this.#ledger.notices.hasOutstanding(this.#conversation);
  }

  stopChildren(): void {
    orderAbort(this.#ledger, this.#conversation);
  }

  setApprovesByHand(byHand: boolean): void {
    this.#ledger.conversations.set(this.#conversation, "approvesByHand", byHand);
  }

  setCallingTools(calling: boolean): void {
    this.#ledger.conversations.set(this.#conversation, "callingTools", calling && this.hasWork());
  }
}
