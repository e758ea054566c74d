import { messageOf } from "../system/errors.ts";
import { fileRules } from "./file-rules.ts";
import type { SandboxPlace, SandboxPolicy } from "./place.ts";
import type { FileRules } from "./rules.ts";
import { Sandbox } from "./sandbox.ts";

const IDLE_MS = 20_000;

interface Entry {
  runId: string;
  sandbox: Promise<Sandbox>;
  users: number;
  idle?: NodeJS.Timeout;
}

const entries = new Map<string, Entry>();

/** Gives `work` the sandbox that the run has for this place and policy. It is started where there is none that holds. */
export async function inSandbox<T>(
  runId: string,
  place: SandboxPlace,
  policy: SandboxPolicy,
  work: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const key = JSON.stringify([runId, place.roots, policy]);
  const rules = await fileRules(place, policy);
  const entry = await take(key, runId, rules, () => start(place, policy, rules));
  try {
    return await work(await entry.sandbox);
  } finally {
    release(key, entry);
  }
}

/** Closes the sandboxes of a run that has ended, so that their reserved folders go at once. */
export function releaseSandboxes(runId: string): void {
  for (const [key, entry] of entries) if (entry.runId === runId && entry.users === 0) closeWhenIdle(key, entry, 0);
}

async function start(place: SandboxPlace, policy: SandboxPolicy, rules: FileRules): Promise<Sandbox> {
  // A file that was to be mounted may have gone in the meantime.
  const again = async () => Sandbox.start(place, policy, await fileRules(place, policy));
  return Sandbox.start(place, policy, rules)
    .catch(again)
    .catch((error) => {
      throw new Error(`The sandbox could not be started, so nothing ran: ${messageOf(error)}`);
    });
}

async function take(key: string, runId: string, rules: FileRules, start: () => Promise<Sandbox>): Promise<Entry> {
  for (let known = entries.get(key); known; known = entries.get(key)) {
    known.users++;
    clearTimeout(known.idle);
    if ((await known.sandbox.catch(() => undefined))?.holds(rules)) return known;
    if (entries.get(key) === known) entries.delete(key);
    release(key, known);
  }
  const entry = { runId, sandbox: start(), users: 1 };
  entries.set(key, entry);
  return entry;
}

function release(key: string, entry: Entry): void {
  if (--entry.users === 0) closeWhenIdle(key, entry, entries.get(key) === entry ? IDLE_MS : 0);
}

function closeWhenIdle(key: string, entry: Entry, afterMs: number): void {
  clearTimeout(entry.idle);
  const closeIfIdle = async () => {
    const { idle } = entry;
    const sandbox = await entry.sandbox.catch(() => undefined);
    // The next command may want to reach or kill what is still running.
    const isBusy = entries.get(key) === entry && (await sandbox?.hasProcesses());
    if (entry.users > 0 || entry.idle !== idle) return;
    if (isBusy) return closeWhenIdle(key, entry, IDLE_MS);
    if (entries.get(key) === entry) entries.delete(key);
    sandbox?.close();
  };
  entry.idle = setTimeout(closeIfIdle, afterMs);
  entry.idle.unref();
}
