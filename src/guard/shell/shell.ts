import type { Delete, Effect, Read, Stream, Write } from "../action.ts";
import type { CallContext } from "../call-context.ts";

/** What a subshell copies. */
export interface Scope {
  cwd: string;
  /** Every variable is a list. One that is absent is looked up in the environment. */
  variables: Map<string, string[]>;
  /** `$1` onward. */
  positional: string[];
  folderStack: string[];
  /** Set once a file has been sourced, after which any variable may have a value. */
  hasSourced?: boolean;
  /** The secret file whose values are now variables. */
  loadedSecret?: string;
  stopsOnError?: boolean;
  globsHidden?: boolean;
  /** Set where commands run on another machine or in a container, whose files are not ours. */
  remote?: "host" | "container";
}

/** A pretend shell: it works out what commands would do, and runs none. */
export interface SimulatedShell {
  readonly context: CallContext;
  scope: Scope;
  /** The words that a glob or a listing produced. */
  readonly swept: Map<string, "glob" | "listing">;
  /** The files and folders that the command itself has made so far. */
  readonly made: Map<string, { text?: Stream }>;
  /** Whether a program has run that may have made any folder. */
  hasRunOthers: boolean;
  /** Whether the present command's output goes somewhere other than the model. */
  readonly isCaptured: boolean;
  branch?: string;

  /** Counts one unit of work, and throws when there has been too much. */
  spend(): void;
  variable(name: string): string[] | undefined;
  /** The absolute path of a word, with the links that the command made followed. */
  locate(word: string): string;
  link(word: string, target: string): void;
  emit(effect: Effect): void;
  read(word: string, details?: Pick<Read, "isSent" | "search">): Stream;
  write(word: string, how: Write["how"], details?: { isRecursive?: boolean; text?: Stream }): void;
  delete(word: string, details: Pick<Delete, "isRecursive" | "isMoved">): void;
  run(argv: readonly string[], stdin?: Stream): Stream;
  /** Follows whatever commands may be among the arguments of a program. */
  guess(name: string, args: readonly string[], stdin?: Stream): void;
  script(source: string, stdin?: Stream): Stream;
  /** Does `work` in a copy of the scope. */
  subshell<T>(work: () => T, changes?: Partial<Scope>): T;
}

export interface ProgramCall {
  name: string;
  args: string[];
  stdin: Stream;
}

/** Tells the shell what one program does. Returns what it prints, where that can be known. */
// biome-ignore lint/suspicious/noConfusingVoidType: most programs return nothing.
export type Program = (call: ProgramCall, shell: SimulatedShell) => Stream | void;

/** One model under each of several names. */
export function named(names: string, program: Program): Record<string, Program> {
  return Object.fromEntries(names.split(" ").map((name) => [name, program]));
}

export const linesOf = (text: string): string[] => text.split(/[\n\0]/).filter(Boolean);

export const quoted = (word: string): string =>
  /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
