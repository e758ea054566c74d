// What a coordinator and a worker tell each other. Only the first part passes through Temporal, and it is all small.

import { join } from "node:path";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import type { Message } from "../context/messages.ts";
import type { FinalStatus, JobShare, Progress, Spending, Usage } from "../ledger/run.ts";
import type { RunSpec } from "../ledger/spec.ts";
import type { Settings } from "../settings/schema.ts";
import { readJsonFile } from "../system/json-file.ts";

/** Raise it with any change to the types here. */
const FORMAT = 2;

/** Both sides must have the same. */
export function ownVersion(): string {
  return `${readJsonFile<{ version: string }>(join(PACKAGE_ROOT, "package.json"))?.version}+${FORMAT}`;
}

/** The input of the activity. */
export interface JobInput {
  version: string;
  /** The job's refs on the git remote lie under this. */
  refs: string;
  share: JobShare;
  lostAfterSeconds: number;
  /** Present where the server may have had the job before, and forgotten it. It may then be done already. */
  spentBefore?: Spending;
}

export interface Heartbeat extends Pick<Progress, "activity" | "iterations" | "elapsedMs"> {
  worker: string;
  attempt: number;
  /** By all attempts so far. */
  spent: Spending;
  /** What is known of the request that has not been answered. It counts if the attempt is lost. */
  inFlight?: Spending;
  /** The commit of the attempt's transcript so far. */
  transcript?: string;
}

export interface JobOutput {
  /** Where the `JobReport` is. Absent where no attempt gave one. */
  report?: { ref: string; commit: string };
  spent?: Spending;
  fault?: string;
  lastHeartbeat?: Heartbeat;
}

// These travel through the git remote.

/** All that a worker needs to carry a subagent on from where it stands. */
export interface JobBrief extends Pick<Settings, "prices">, Pick<Progress, "model" | "iterations" | "elapsedMs"> {
  label: string;
  /** With `cwd` counted from the repository's top level. */
  spec: RunSpec;
  /** The checkout on the coordinator, whose paths the task may name. */
  origin: string;
  prepare?: string;
  /** What the coordinator's git ignores beyond .gitignore. Otherwise what `prepare` makes could pass for work. */
  excludes: string;
  /** Only what can tighten the worker's. */
  sandbox: Pick<Settings["sandbox"], "mode" | "network">;
  usage: Usage;
  history: Message[];
  messages: string[];
  handoffs: Record<string, string>;
}

export interface JobReport {
  worker: string;
  /** `unfinished`: nothing is wrong with the work, and another job is to carry it on. */
  status: FinalStatus | "unfinished";
  progress: Progress;
  spent: Spending;
  /** What was added to the history. */
  transcript: Message[];
  unread: string[];
  handoffs: Record<string, string>;
  events: { type: string; detail: string }[];
}

export const NOTHING_SPENT: Spending = { tokens: 0, cost: 0, listCost: 0, unpriced: false };

export const sum = (one: Spending, other = NOTHING_SPENT): Spending => ({
  tokens: one.tokens + other.tokens,
  cost: one.cost + other.cost,
  listCost: one.listCost + other.listCost,
  unpriced: one.unpriced || other.unpriced,
});

/** Of two totals of one job, the later. */
export const later = (one: Spending, other = NOTHING_SPENT): Spending => ({
  tokens: Math.max(one.tokens, other.tokens),
  cost: Math.max(one.cost, other.cost),
  listCost: Math.max(one.listCost, other.listCost),
  unpriced: one.unpriced || other.unpriced,
});

export function leftOf(share: JobShare, spent: Spending): { tokens: number; cost: number } {
  const cost = spent.cost + (share.countsListCost ? spent.listCost : 0);
  return { tokens: share.tokens - spent.tokens, cost: share.cost - cost };
}

export const refsOfRun = (runId: string) => `refs/crew/jobs/${runId}`;
export const briefRef = (refs: string) => `${refs}/brief`;
export const transcriptRef = (refs: string) => `${refs}/transcript`;
export const reportRef = (refs: string, attempt: string) => `${refs}/report-${attempt}`;

export interface WorkerFacts {
  name: string;
  version: string;
  slots: number;
}

/** Temporal lists a queue's workers by these texts, so a worker needs no other place to announce itself. */
export const identityOf = ({ name, version, slots }: WorkerFacts) => `crew ${version} ${slots} ${name}`;

export function factsIn(identity: string): WorkerFacts | undefined {
  const [, version = "", slots, name] = /^crew (\S+) (\d+) (.+)$/s.exec(identity) ?? [];
  return name ? { name, version, slots: Number(slots) } : undefined;
}
