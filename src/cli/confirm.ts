import { createInterface } from "node:readline/promises";

/** Asks a question whose default is no. `deed` completes "Pass --yes to". */
export async function confirm(question: string, deed: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new Error(`There is no terminal to ask in. Pass --yes to ${deed}.`);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  try {
    return /^y(es)?$/i.test((await terminal.question(`\n${question} [y/N] `)).trim());
  } finally {
    terminal.close();
  }
}
