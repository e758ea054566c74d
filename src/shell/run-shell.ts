import type { Shell, ShellOptions } from "./shell.ts";

const SHOWN_CHARS = 8_000;

/** Runs a command of the user's. Resolves to nothing on success, and else to how it ended and what it printed. */
export async function runShell(
  shell: Shell,
  command: string,
  options: Omit<ShellOptions, "maxOutputChars" | "owners">,
): Promise<string | undefined> {
  const { code, timedOut, output } = await shell.run(command, { ...options, maxOutputChars: SHOWN_CHARS });
  if (code === 0) return undefined;
  if (timedOut) return `It did not end within ${options.timeoutSeconds} s.\n${output}`.trim();
  return `${code === undefined ? "It was killed." : `It exited with ${code}.`}\n${output}`.trim();
}
