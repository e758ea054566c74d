import type { Ledger } from "../../ledger/ledger.ts";
import type { ActiveStatus, FinalStatus, Progress, Run } from "../../ledger/run.ts";
import { awakeNow } from "../../system/awake-clock.ts";
import { pathWithin } from "../../system/path-within.ts";

const PARTIAL_TEXT_CHARS = 20_000;
const RECENT_CALLS = 8;

/** Keeps one run's progress, and writes it through to the ledger so that a crash loses none of it. */
export class RunRecorder {
  readonly progress: Progress;
  readonly #ledger: Ledger;
  readonly #run: Run;
  readonly #recentCalls: string[] = [];
  #said: string;
  #streaming = "";
  #clockStart?: number;

  constructor(ledger: Ledger, run: Run) {
    this.#ledger = ledger;
    this.#run = run;
    this.progress = { ...run.progress };
    this.#said = run.progress.text;
  }

  get isClockRunning(): boolean {
    return this.#clockStart !== undefined;
  }

  /** Returns whether this call started it. */
  startClock(): boolean {
    const wasStopped = this.#clockStart === undefined;
    this.#clockStart ??= awakeNow() - this.progress.elapsedMs;
    return wasStopped;
  }

  stopClock(): void {
    this.current();
    this.#clockStart = undefined;
  }

  current(): Progress {
    if (this.#clockStart !== undefined) this.progress.elapsedMs = Math.round(awakeNow() - this.#clockStart);
    return this.progress;
  }

  save(changes: Partial<Progress> = {}, status?: ActiveStatus): void {
    this.#ledger.runs.update(this.#run.id, Object.assign(this.current(), changes), status);
  }

  note(text: string): void {
    if (!this.progress.notes.includes(text)) this.progress.notes = [...this.progress.notes, text];
  }

  streamed(text: string): void {
    this.#streaming += text;
  }

  dropStreamed(): void {
    this.#streaming = "";
  }

  replied(text: string): void {
    this.#streaming = "";
    this.#said = this.#saidWith(text);
    this.save({ text: this.#said });
  }

  called(summary: string): void {
    if (this.#recentCalls.push(summary) > RECENT_CALLS) this.#recentCalls.shift();
    this.log("tool", summary);
    this.save({ activity: summary });
  }

  log(type: string, detail: string): void {
    this.#ledger.runs.log(this.#run.id, type, detail);
  }

  filesChanged(absolutePaths: readonly string[]): void {
    const paths = absolutePaths.map((path) => pathWithin(this.#run.workspace, path) ?? path);
    this.save({ filesChanged: [...new Set([...this.progress.filesChanged, ...paths])] });
  }

  /** A run that ends without a final reply hands back what it has said, or failing that what it was doing. */
  finish(status: FinalStatus, outcome: Partial<Progress>): void {
    const calls = this.#recentCalls.map((call) => `\n- ${call}`).join("");
    const text = this.#saidWith(this.#streaming) || (calls && `It gave no reply. Its last calls were:${calls}`);
    this.#ledger.finish(this.#run.id, status, { ...this.current(), text, ...outcome });
  }

  #saidWith(text: string): string {
    const earlier = this.#said.length > PARTIAL_TEXT_CHARS ? `…${this.#said.slice(-PARTIAL_TEXT_CHARS)}` : this.#said;
    return [earlier.toWellFormed(), text.trim()].filter(Boolean).join("\n\n");
  }
}
