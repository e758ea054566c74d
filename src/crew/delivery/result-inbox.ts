import type { Ledger } from "../../ledger/ledger.ts";
import type { Notice } from "../../ledger/notices.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { randomCode } from "../run-id.ts";
import { announcement, type Report, type ReportForm, reportsWithin } from "./report.ts";

const ANNOUNCEMENT_ROOM = 24_000;

export interface Wait {
  runIds: readonly string[];
  until: "all" | "any";
  /** Absent: as long as it takes. */
  timeoutSeconds?: number;
  /** Whether to wait on through questions and approvals. */
  ignoreRequests?: boolean;
  signal?: AbortSignal;
}

export type WaitEnd = "done" | "waiting" | "timeout" | "aborted";

/** Where conversations and parent runs collect what is owed to them. Each notice leaves it once. */
export class ResultInbox {
  readonly #ledger: Ledger;
  readonly #form?: ReportForm;
  readonly #waits = new Map<() => void, string>();

  constructor(ledger: Ledger, form?: ReportForm) {
    this.#form = form;
    this.#ledger = ledger;
  }

  isWaiting(recipient: string): boolean {
    return [...this.#waits.values()].includes(recipient);
  }

  /** Has every wait look at the ledger again. */
  recheck(): void {
    for (const check of this.#waits.keys()) check();
  }

  /** Ends early, as `waiting`, when any child has a new question or needs an approval. */
  async wait(recipient: string, { runIds, until, timeoutSeconds, ignoreRequests, signal }: Wait): Promise<WaitEnd> {
    const hasEnded = (id: string) => !isActive(this.#ledger.runs.find(id)?.status ?? "stopped");
    let firstActive = 0;
    const isDone = () => {
      if (until === "any") return runIds.length === 0 || runIds.some(hasEnded);
      while (firstActive < runIds.length && hasEnded(runIds[firstActive] as string)) firstActive++;
      return firstActive === runIds.length;
    };

    const { promise, resolve, reject } = Promise.withResolvers<WaitEnd>();
    const check = () => {
      try {
        if (signal?.aborted) resolve("aborted");
        else if (!ignoreRequests && this.#ledger.notices.hasRequest(recipient)) resolve("waiting");
        else if (isDone()) resolve("done");
      } catch (error) {
        reject(error);
      }
    };
    const timer = timeoutSeconds === undefined ? undefined : setTimeout(resolve, timeoutSeconds * 1000, "timeout");
    signal?.addEventListener("abort", check);
    this.#waits.set(check, recipient);
    check();
    try {
      return await promise;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", check);
      this.#waits.delete(check);
    }
  }

  /** Hands over new requests, then the unread results of `runIds`, then those of their results read before. */
  collect(recipient: string, runIds: readonly string[], receipt: string, room: number) {
    return this.#ledger.transaction(() => {
      const wanted = new Set(runIds);
      const unread = this.#ready(recipient).filter(({ kind, run }) => kind !== "result" || wanted.has(run.id));
      const covered = new Set(unread.map(({ run }) => run.id));
      const current = runIds.flatMap((id) => this.#ledger.runs.find(id) ?? []);
      const readBefore = current.filter(({ id, status }) => !isActive(status) && !covered.has(id));
      const reports = reportsWithin([...unread.map(({ run }) => run), ...readBefore], room);
      this.#ledger.notices.hand(unread.slice(0, reports.length), receipt);
      return {
        reports,
        leftOut: Math.max(0, unread.length - reports.length),
        active: current.filter(({ status }) => isActive(status)),
      };
    });
  }

  /** Counts the run's present state as read, so that it is not also pushed. */
  markRead(recipient: string, run: Run, receipt: string): void {
    const isCurrent = (notice: Notice) => notice.run.id === run.id && notice.run.status === run.status;
    this.#ledger.notices.hand(this.#ready(recipient).filter(isCurrent).slice(-1), receipt);
  }

  /** Hands over, as one message, what is ready and should be pushed. */
  announce(recipient: string): { text: string; receipt: string } | undefined {
    const pushable = () => this.#ready(recipient).filter(({ push }) => push);
    // Most looks find nothing, and should not take the write lock.
    if (pushable().length === 0) return undefined;
    return this.#ledger.transaction(() => {
      const notices = pushable();
      const reports: Report[] = reportsWithin(
        notices.map(({ run }) => run),
        ANNOUNCEMENT_ROOM,
      );
      const receipt = `delivery ${randomCode(10)}`;
      this.#ledger.notices.hand(notices.slice(0, reports.length), receipt);
      return reports.length > 0 ? { text: announcement(reports, receipt, this.#form), receipt } : undefined;
    });
  }

  /** Requests first: a child is standing still for them. */
  #ready(recipient: string): Notice[] {
    return this.#ledger.notices
      .ready(recipient)
      .sort((a, b) => Number(a.kind === "result") - Number(b.kind === "result"));
  }
}
