import type { Shell, ShellOptions, ShellResult } from "./shell.ts";

const SHOWN_CHARS = 8_000;

/** Runs a command of the user's. Resolves to nothing on success, and else to how it ended and what it printed. */
export async function runShell(
  shell: Shell,
  command: string,
  options: Omit<ShellOptions, "maxOutputChars" | "owners">,
): Promise<string | undefined> {
  return failureOf(await shell.run(command, { ...options, maxOutputChars: SHOWN_CHARS }), options.timeoutSeconds);
}

export function failureOf({ code, timedOut, output }: ShellResult, timeoutSeconds: number): string | undefined {
  if (code === 0) return undefined;
  if (timedOut) return `It did not end within ${timeoutSeconds} s.\n${output}`.trim();
  return `${code === undefined ? "It was killed." : `It exited with ${code}.`}\n${output}`.trim();
}
