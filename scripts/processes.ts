import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

export const inCheckout = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const CLINE = inCheckout("node_modules/cline/bin/cline");
export const CREW = inCheckout("bin/crew.mjs");

export interface Finished {
  code: number | null;
  output: string;
}

/** Starts a Node script. It does not block, because the scripted model that it talks to lives in this process. */
export function startNode(
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  under: string[] = [],
): { child: ChildProcess; done: Promise<Finished> } {
  const [program = "", ...rest] = [...under, process.execPath, ...args];
  const child = spawn(program, rest, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
  }
  return { child, done: once(child, "close").then(([code]) => ({ code, output })) };
}

export async function runNode(args: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { code, output } = await startNode(args, cwd, env).done;
  if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}:\n${output}`);
  return output;
}
