/** A fault at a known line of a file. */
export class LineError extends Error {
  readonly line: number;

  constructor(line: number, message: string) {
    super(message);
    this.line = line;
  }
}

/** `path:line: cause`, or `path: cause` where no line is to blame. */
export function locate(path: string, error: unknown): string {
  return `${path}${error instanceof LineError ? `:${error.line}` : ""}: ${(error as Error).message}`;
}
