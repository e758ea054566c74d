/** Stands for text that is known only when the command runs. It is a private-use character, so paths can hold it. */
export const UNKNOWN = "\uE000";

/** What a command prints or is fed. A function, where working it out is costly and seldom needed. */
export type Stream = string | (() => string);

export const streamText = (stream: Stream): string => (typeof stream === "string" ? stream : stream());

export interface ProgramRun {
  kind: "run";
  /** The program, without its folder, version or Windows extension. */
  name: string;
  args: string[];
  cwd: string;
  stdin: Stream;
  /** Whether its output goes to a variable, a pipe or a file, and so not to the model. */
  isCaptured: boolean;
  /** The git branch that an earlier part of the command switched to. */
  branch?: string;
}

/** Which files of a folder a search looks at, and what it looks for. */
export interface FileSearch {
  /** Regular expressions. None: it shows every line. */
  patterns: string[];
  skips(name: string): boolean;
  /** Whether it passes over hidden folders and what git ignores. */
  skipsIgnored: boolean;
}

export interface Read {
  kind: "read";
  /** Absolute, with links followed. */
  path: string;
  /** The same before links were followed. */
  named: string;
  /** Whether the contents leave the machine. */
  isSent?: boolean;
  /** Present where only matching lines are shown. */
  search?: FileSearch;
}

export interface Write {
  kind: "write";
  path: string;
  named: string;
  how: "replace" | "edit" | "append" | "permissions";
  isRecursive?: boolean;
}

export interface Delete {
  kind: "delete";
  path: string;
  isRecursive: boolean;
  /** Whether a glob or a listing chose it, so that nobody named it. */
  isSwept?: boolean;
  isMoved?: boolean;
}

export interface Fetch {
  kind: "fetch";
  url: string;
}

export type Effect = ProgramRun | Read | Write | Delete | Fetch;

/** `via` holds the command that has the effect, as typed and as expanded, with its wrappers. */
export type Action = Effect & {
  via: readonly string[];
  /** Whether it happens only if an unknown program runs its arguments. It can be objected to, and counts for nothing else. */
  isGuessed?: boolean;
  /** Which of the call's requests it comes from. */
  request?: number;
};

/** One thing that a tool call asks for, whatever the tool's name and the shape of its input. */
export type ToolRequest =
  | { kind: "run"; command: string }
  | { kind: "read"; path: string; search?: FileSearch }
  | { kind: "write"; path: string; how: Write["how"]; content?: string; replaces?: string }
  | { kind: "delete"; path: string; isMoved?: boolean }
  | Fetch;

/** The guard cannot tell what a call does, so the call is blocked. */
export class Unreadable extends Error {}

/** The input is not what the tool takes, which is a mistake to correct and no breach of a rule. */
export class Malformed extends Unreadable {}
