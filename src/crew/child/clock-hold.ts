interface Clock {
  isRunning(): boolean;
  pause(): void;
  start(): void;
}

/** Stops a child's clock while it does nothing but wait, and it or a run below it waits for the user. */
export class ClockHold {
  readonly #clock: Clock;
  readonly #counts = { idle: 0, userAwaited: 0 };
  #hasPaused = false;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The state lasts until the result is called. */
  enter(state: "idle" | "userAwaited"): () => void {
    this.#count(state, 1);
    return () => this.#count(state, -1);
  }

  #count(state: "idle" | "userAwaited", change: number): void {
    this.#counts[state] += change;
    const isHeld = this.#counts.idle > 0 && this.#counts.userAwaited > 0;
    if (isHeld && this.#clock.isRunning()) {
      this.#clock.pause();
      this.#hasPaused = true;
    } else if (!isHeld && this.#hasPaused) {
      this.#hasPaused = false;
      this.#clock.start();
    }
  }
}
