import { randomInt } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import getPort from "get-port";
import { gitDirOf } from "./relocation.ts";

/** Below the ports that systems hand to outgoing connections, one of which could take it before a server does. */
const RANGE = [20_000, 32_768] as const;
const FILE = "crew-port";

function portKeptIn(gitDir: string): number | undefined {
  try {
    return Number(readFileSync(join(gitDir, FILE), "utf8")) || undefined;
  } catch {
    // It has none yet, or is being removed.
    return undefined;
  }
}

/** The port that a worktree has been given, if any. */
export function portOf(root: string): number | undefined {
  return existsSync(join(root, ".git")) ? portKeptIn(gitDirOf(root)) : undefined;
}

/** A worktree keeps its port, and no other worktree of the repository gets it, even while nothing listens there. */
export async function assignPort(root: string): Promise<number> {
  const gitDir = gitDirOf(root);
  const kept = portKeptIn(gitDir);
  if (kept) return kept;
  const exclude = readdirSync(dirname(gitDir)).flatMap((name) => portKeptIn(join(dirname(gitDir), name)) ?? []);
  const free = await getPort({ port: Array.from({ length: 20 }, () => randomInt(...RANGE)), exclude });
  // Another command may have asked meanwhile.
  const port = portKeptIn(gitDir) ?? free;
  writeFileSync(join(gitDir, FILE), `${port}`);
  return port;
}
