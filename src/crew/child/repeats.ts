import type { ToolCall } from "./runner.ts";

const WARN_AT = 3;
export const STOP_AT = 5;

/** Waiting again for slow children is not a loop. */
const counts = (tool: string) => tool !== "wait_subagents";

/** Notices a child that makes the same calls, and gets the same output, in reply after reply. */
export class Repeats {
  #calls = "";
  #outputs: string[] = [];
  #outputsBefore = "";
  /** The replies in a row before the last that had its calls, and all one output. */
  #alikeBefore = 0;

  /** Returns whether the child has to be stopped. */
  observe(made: readonly ToolCall[]): boolean {
    const calls = made.filter(({ name }) => counts(name)).map(({ name, input }) => [name, input]);
    const signature = JSON.stringify(calls);
    this.#alikeBefore = calls.length > 0 && signature === this.#calls ? this.#alike : 0;
    this.#calls = signature;
    this.#outputsBefore = this.#output;
    this.#outputs = [];
    return this.#alikeBefore + 1 >= STOP_AT;
  }

  /** A call that was refused has no output. */
  answered(tool: string, outputDigest: string): void {
    if (counts(tool)) this.#outputs.push(outputDigest);
  }

  get needsWarning(): boolean {
    return this.#alike >= WARN_AT;
  }

  get #alike(): number {
    return this.#output === this.#outputsBefore ? this.#alikeBefore + 1 : 1;
  }

  /** Calls that run at once end in any order. */
  get #output(): string {
    return this.#outputs.toSorted().join();
  }
}
