import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Claims } from "./claims.ts";
import { Conversations } from "./conversations.ts";
import { Database, type Patience } from "./database.ts";
import { History } from "./history.ts";
import { HostLock, isHostAlive, lastPulse, PULSE, removeLock } from "./host-lock.ts";
import { Notices } from "./notices.ts";
import { Orders } from "./orders.ts";
import { withPublications } from "./publications.ts";
import type { FinalStatus, Progress } from "./run.ts";
import { Runs, UNCLAIMED } from "./runs.ts";
import { RunSearch } from "./search.ts";
import { Shares } from "./shares.ts";
import { Unanswered } from "./unanswered.ts";
import { Waits } from "./waits.ts";
import { Workflows } from "./workflows.ts";

/** A lock file younger than this may be one that its host is about to lock. */
const NEW_LOCK_MS = 60_000;
/** Inside the minute after which Cline ends a plugin that does not answer. */
const PATIENCE_MS = 45_000;

/** The record of all runs, shared by every process. Memory is only a cache of it. */
export class Ledger {
  readonly runs: Runs;
  readonly search: RunSearch;
  readonly orders: Orders;
  readonly notices: Notices;
  readonly conversations: Conversations;
  readonly claims: Claims;
  readonly workflows: Workflows;
  readonly waits: Waits;
  readonly history: History;
  readonly shares: Shares;
  readonly unanswered: Unanswered;
  /** The runs of this process that have ended, and that read as active because the ledger would not take their end. */
  readonly unrecorded = new Map<string, Error>();
  /** The runs of this process that another is about to take over, so that an interruption only queues them again. */
  readonly handedOver = new Set<string>();
  /** The host id of the process that starts this one again if it dies. Set it before `hostId` is used. */
  keeper?: string;
  readonly #db: Database;
  readonly #locks: string;
  #lock?: HostLock;

  constructor(paths: { ledger: string; hosts: string }, patience: Patience = PATIENCE_MS) {
    this.#db = new Database(paths.ledger, patience);
    this.#locks = paths.hosts;
    this.runs = new Runs(this.#db);
    this.search = new RunSearch(this.#db, this.runs);
    this.orders = new Orders(this.#db);
    this.notices = new Notices(this.#db);
    this.conversations = new Conversations(this.#db);
    this.claims = new Claims(this.#db);
    this.workflows = new Workflows(this.#db);
    this.waits = new Waits(this.#db);
    this.shares = new Shares(this.#db);
    this.unanswered = new Unanswered(this.#db, this.runs);
    this.history = new History(this.#db, this.search);
  }

  transaction<T>(work: () => T): T {
    return this.#db.transaction(work);
  }

  /** Calls `listener` at each write that is refused for a cause that may pass, until the result is called. */
  whenUnwritable(listener: (error: Error) => void): () => void {
    this.#db.onUnwritable.add(listener);
    return () => this.#db.onUnwritable.delete(listener);
  }

  /** Gives the room of removed runs back to the disk. Returns how many bytes that was. */
  shrink(): number {
    return this.#db.shrink();
  }

  /** The id under which this process hosts runs. It counts as alive from the first use until `close`, and while its keeper does. */
  get hostId(): string {
    this.#lock ??= new HostLock(this.#locks);
    return this.keeper ? `${this.keeper}+${this.#lock.id}` : this.#lock.id;
  }

  /** Takes a dead keeper's host id, so that the runs which name it count as alive while this process is. */
  succeed(keeper: string): void {
    this.#lock = new HostLock(this.#locks, keeper);
  }

  /** Whether the process with this one lock is alive. */
  isAlive(lock: string): boolean {
    return lock === this.#lock?.id || isHostAlive(this.#locks, lock);
  }

  /** Call it often while runs work here, so that a kill does not take their time with it. */
  pulse(): void {
    this.#lock?.pulse();
  }

  /**
   * Ends a run and readies its result in one step, so that neither can happen without the other. `aliveAt` dates an
   * interruption that is noticed later.
   */
  finish(id: string, status: FinalStatus, progress: Progress, aliveAt = Date.now()): void {
    if (status === "interrupted" && this.handedOver.has(id)) return void this.requeue(id, progress);
    this.transaction(() => {
      if (status === "interrupted") this.runs.log(id, "alive", "", aliveAt);
      this.runs.update(
        id,
        { ...withPublications(this.runs, id, progress), activity: undefined, request: undefined },
        status,
      );
      // Messages that it never read stay, for when it is resumed.
      this.orders.remove(this.orders.pending(id).filter(({ kind }) => kind !== "message"));
      this.claims.release(id);
      this.unanswered.removeUnder(id);
      this.notices.settle(this.runs.get(id));
    });
  }

  /** Gives an active run back for any host to claim. It has not ended, so nobody is told. */
  requeue(id: string, progress: Progress): void {
    this.transaction(() => {
      const rest = { ...progress, activity: undefined, request: undefined, reason: undefined };
      this.runs.reopen(id, this.runs.get(id).conversation, rest, UNCLAIMED + this.hostId);
      this.notices.withdrawRequests(id);
    });
  }

  /** Marks the runs of dead hosts as interrupted. Call it before trusting an active status. */
  recover(): void {
    for (const host of this.runs.hosts()) {
      const locks = host.replace(UNCLAIMED, "").split("+");
      if (locks.some((lock) => this.isAlive(lock))) continue;
      this.transaction(() => {
        const runs = this.runs.hostedBy(host);
        const pulse = Math.max(...locks.map((lock) => lastPulse(this.#locks, lock)));
        const aliveAt = runs.reduce((at, { updatedAt }) => Math.max(at, updatedAt), pulse);
        for (const { id, progress, status, updatedAt } of runs) {
          // A workflow saves its clock only between steps, and has no time limit that this could use up.
          if (status === "running" && this.runs.spec(id).kind === "workflow") progress.elapsedMs += aliveAt - updatedAt;
          const reason = "The process that ran it ended. message_subagent resumes it from its last saved turn.";
          this.finish(id, "interrupted", { ...progress, reason }, aliveAt);
        }
      });
      for (const lock of locks) removeLock(this.#locks, lock);
    }
  }

  /** Removes the lock files of hosts that died with no run active. */
  sweepLocks(): void {
    for (const host of existsSync(this.#locks) ? readdirSync(this.#locks) : []) {
      if (host.endsWith(PULSE)) continue;
      const created = statSync(join(this.#locks, host), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - created > NEW_LOCK_MS && !isHostAlive(this.#locks, host)) removeLock(this.#locks, host);
    }
  }

  close(): void {
    this.#lock?.release();
    this.#db.close();
  }
}
