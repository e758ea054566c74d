import type { ToolCall } from "./runner.ts";

const WARN_AT = 3;
export const STOP_AT = 5;

/** Notices a child that makes the same calls in reply after reply. */
export class Repeats {
  #signature = "";
  #count = 0;

  /** Returns whether the child has to be stopped. */
  observe(calls: readonly ToolCall[]): boolean {
    const signature = JSON.stringify(calls.map(({ name, input }) => [name, input]));
    this.#count = calls.length > 0 && signature === this.#signature ? this.#count + 1 : 1;
    this.#signature = signature;
    return this.#count >= STOP_AT;
  }

  get needsWarning(): boolean {
    return this.#count >= WARN_AT;
  }
}
