import type { Paths } from "../cline/files/paths.ts";
import { readManifest } from "../cline/files/user-files.ts";
import { orderAbort } from "../crew/host/orders.ts";
import { Ledger } from "../ledger/ledger.ts";

/** The CLI ends a run at its third failed call in a row, and a refused exit counts as one. */
const MAX_UNHEEDED = 2;
/** For a parent that does wait, but each time too briefly. */
const MAX_REMINDERS = 10;
/** Inside the 3 s that a hook gets. */
const LEDGER_PATIENCE_MS = 1_500;

/** Ties the parent's run to its children's: a one-shot waits for them, and an abort takes them along. */
export class ParentHold {
  readonly #conversation: string;
  readonly #paths: Paths;
  readonly #ledger: Ledger;
  #remindedOf = "";
  #reminders = { unheeded: 0, total: 0 };

  constructor(conversation: string, paths: Paths) {
    this.#conversation = conversation;
    this.#paths = paths;
    this.#ledger = new Ledger(paths, LEDGER_PATIENCE_MS);
  }

  /**
   * What to tell a parent that is about to finish too early. Nothing where it may go, or will not listen. `launching`
   * counts the children that the same reply is about to start.
   */
  reminder(launching = 0): string | undefined {
    const unseen = this.#ledger.notices.unseen(this.#conversation);
    const owed = unseen.flatMap(({ runId, push }) =>
      push && !this.isDetached(runId) && !this.#restsAtGate(runId) ? runId : [],
    );
    const count = owed.length + launching;
    if (count === 0 || readManifest(this.#paths, this.#conversation)?.interactive !== false) return undefined;
    // The counts start again only on news from the children, so that they stay bounded.
    const state = owed.map((id) => id + (this.#ledger.runs.find(id)?.progress.request?.id ?? "")).join();
    if (state !== this.#remindedOf) this.#reminders = { unheeded: 0, total: 0 };
    this.#remindedOf = state;
    if (++this.#reminders.unheeded > MAX_UNHEEDED || ++this.#reminders.total > MAX_REMINDERS) return undefined;
    // Without ids, the wait would be for the detached ones too.
    const which = unseen.some(({ runId }) => this.isDetached(runId))
      ? " with the sessionIds of those that are not detached"
      : "";
    return `Do not finish yet: ${count} subagent(s) still owe you a result, and would be cut off. Call wait_subagents now${which}, then finish.`;
  }

  /** A gate never times out, and a one-shot can tell the user of it only by ending. A resume then asks again. */
  #restsAtGate(runId: string): boolean {
    const { runs, workflows, notices } = this.#ledger;
    const { request, activity = "" } = runs.find(runId)?.progress ?? {};
    if (!request?.gate || notices.hasRequest(this.#conversation)) return false;
    const gates = workflows.openGates().flatMap((it) => (it.runId === runId ? it.job.step : []));
    return activity.split(", ").every((step) => gates.includes(step));
  }

  /** `runId` may be a model's input, which names no run. */
  isDetached(runId: unknown): boolean {
    return typeof runId === "string" && this.#ledger.runs.spec(runId)?.detached === true;
  }

  /** Notes that the parent has heeded us. Returns whether there is anything to wait for. */
  waits(): boolean {
    this.#reminders.unheeded = 0;
    return this.#hasWork();
  }

  #hasWork(): boolean {
    return this.#ledger.notices.hasOutstanding(this.#conversation);
  }

  stopChildren(): void {
    orderAbort(this.#ledger, this.#conversation);
  }

  setApprovesByHand(byHand: boolean): void {
    this.#ledger.conversations.set(this.#conversation, "approvesByHand", byHand);
  }

  setCallingTools(calling: boolean): void {
    this.#ledger.conversations.set(this.#conversation, "callingTools", calling && this.#hasWork());
  }
}
