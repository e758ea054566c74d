import { redact } from "../../guard/redact.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { isActive, type Run } from "../../ledger/run.ts";
import { endProcesses, listProcesses, watchProcesses } from "../../shell/processes.ts";
import { oneLine, printable } from "../../text/clip.ts";
import type { RunRecorder } from "./run-recorder.ts";

const NAMED = 6;
const LEFT_RUNNING = "Left running, until it is stopped or its worktree is closed: ";

const withoutLeftovers = (notes: readonly string[]) => notes.filter((note) => !note.includes(LEFT_RUNNING));

/** Whether a run has ended, and its notes name processes that it left running. */
export function hasLeftovers({ status, progress }: Run): boolean {
  return !isActive(status) && progress.notes.some((note) => note.includes(LEFT_RUNNING));
}

/** The processes that a run and its descendants have started and that outlast their calls. */
export class Background {
  readonly #ledger: Ledger;
  readonly #runId: string;
  readonly #recorder: RunRecorder;
  #endWatch?: () => void;

  constructor(ledger: Ledger, runId: string, recorder: RunRecorder) {
    this.#ledger = ledger;
    this.#runId = runId;
    this.#recorder = recorder;
  }

  /** Call it once there may be any. From then until `release`, they end if this process is killed. */
  watch(): void {
    this.#endWatch ??= watchProcesses(this.#runId);
  }

  async end(): Promise<void> {
    if (!this.#endWatch) return;
    await endProcesses(this.#runId);
    forgetLeftovers(this.#ledger, this.#runId);
  }

  /** Names those that are still running in the run's notes. */
  async note(): Promise<void> {
    const running = this.#endWatch ? await listProcesses(this.#runId) : [];
    const names = running.map(({ pid, command }) => `pid ${pid} (${printable(oneLine(redact(command), 120))})`);
    const shown = names.length > NAMED ? [...names.slice(0, NAMED), `${names.length - NAMED} more processes`] : names;
    const { progress } = this.#recorder;
    progress.notes = [...withoutLeftovers(progress.notes), ...shown.map((name) => `${LEFT_RUNNING}${name}.`)];
  }

  release(): void {
    this.#endWatch?.();
    this.#endWatch = undefined;
  }
}

/** Ends what a completed run was seen to leave running, and takes it out of the notes. Any process may call this. */
export function endLeftovers(ledger: Ledger, runId: string): Promise<void> {
  return forgetLeftovers(ledger, runId) ? endProcesses(runId) : Promise.resolve();
}

/** Mends the notes of the run and its descendants, where they have ended. Returns whether the run's named any. */
function forgetLeftovers(ledger: Ledger, runId: string): boolean {
  return ledger.transaction(() => {
    for (const { id } of ledger.runs.childrenOf(runId)) forgetLeftovers(ledger, id);
    const run = ledger.runs.get(runId);
    if (!hasLeftovers(run)) return false;
    ledger.runs.update(runId, { ...run.progress, notes: withoutLeftovers(run.progress.notes) });
    return true;
  });
}
