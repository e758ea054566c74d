import type { Ledger } from "../../ledger/ledger.ts";
import type { ResultInbox } from "./result-inbox.ts";

/** Results that land within this time of the first travel together. */
const BATCH_MS = 250;
/** A steer may never be seen, for instance when the user clears the queue. After this long it is sent again. */
const PATIENCE_MS = 30_000;

/**
 * Pushes news into the user's conversation. A steer cannot be taken back, so none goes while the parent is calling
 * tools, one of which may read the same result. And Cline takes one steer per request, newest first, so the next goes
 * only once the last was seen.
 */
export class ResultPusher {
  readonly #conversation: string;
  readonly #ledger: Ledger;
  readonly #inbox: ResultInbox;
  readonly #steer: (text: string) => void;
  #unseen: { receipt: string; sentAt: number }[] = [];
  #dueSince?: number;

  constructor(conversation: string, ledger: Ledger, inbox: ResultInbox, steer: (text: string) => void) {
    this.#conversation = conversation;
    this.#ledger = ledger;
    this.#inbox = inbox;
    this.#steer = steer;
  }

  /** Call it regularly. Returns whether anything is still to be pushed. */
  tick(): boolean {
    const { ready, owed } = this.#ledger.notices.toPush(this.#conversation);
    this.#dueSince = ready ? (this.#dueSince ?? Date.now()) : undefined;
    if (this.#dueSince !== undefined && Date.now() - this.#dueSince >= BATCH_MS) this.#push();
    return ready || owed;
  }

  #push(): void {
    const conversation = this.#conversation;
    if (this.#inbox.isWaiting(conversation) || this.#ledger.conversations.is(conversation, "callingTools")) return;
    if (this.#unseen.some(({ sentAt }) => Date.now() - sentAt < PATIENCE_MS)) return;
    const message = this.#inbox.announce(conversation);
    if (!message) return;
    this.#dueSince = undefined;
    this.#unseen.push({ receipt: message.receipt, sentAt: Date.now() });
    this.#steer(message.text);
  }

  /** Sees a request of the parent before it is sent. A steer now replaces that request at no cost. */
  observe(isInHistory: (receipt: string) => boolean): void {
    this.#ledger.notices.confirm(this.#conversation, isInHistory);
    this.#unseen = this.#unseen.filter(({ receipt, sentAt }) => {
      if (isInHistory(receipt)) return false;
      const isLost = Date.now() - sentAt >= PATIENCE_MS;
      if (isLost) this.#ledger.notices.takeBack(this.#conversation, receipt);
      return !isLost;
    });
    this.#ledger.conversations.set(this.#conversation, "callingTools", false);
    this.#push();
  }
}
