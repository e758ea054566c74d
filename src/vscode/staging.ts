import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { readJsonFile } from "../system/json-file.ts";
import { BOOTSTRAP, someOf } from "./inspect.ts";
import { audit, fileSha256, filesIn, isRealFolder, RECEIPT, RECEIPT_FORMAT, type Receipt } from "./receipt.ts";

const DRAFT = /^\.cline-crew-draft-(\d+)-\w{6}$/;

/** The SDK's self-contained plugin runtime: the bootstrap, and the copy of the SDK that plugins get. */
export interface Runtime {
  folder: string;
  version: string;
  files: string[];
}

export function runtimeOf(sdkUrl: string): Runtime {
  const folder = fileURLToPath(new URL("plugin-runtime", sdkUrl));
  const { version } = (readJsonFile(fileURLToPath(new URL("../package.json", sdkUrl))) ?? {}) as { version?: string };
  const files = filesIn(folder);
  if (!version || !files.includes(BOOTSTRAP)) throw new Error(`${folder} is no plugin runtime. Reinstall cline-crew.`);
  // The bootstrap switches plugins on, so it comes last and goes first.
  return { folder, version, files: [...files.filter((file) => file !== BOOTSTRAP), BOOTSTRAP] };
}

/**
 * Puts the runtime in `target`, in place of an earlier repair. It is proved as a draft beside it, which the loader does
 * not see. The receipt goes in before the files, so whatever a kill leaves can be finished or undone.
 */
export async function stage<T>(runtime: Runtime, target: string, prove: (bootstrap: string) => Promise<T>): Promise<T> {
  for (const draft of deadDrafts(target)) rmSync(draft, { recursive: true, force: true });
  const draft = mkdtempSync(join(dirname(target), `.cline-crew-draft-${process.pid}-`));
  try {
    const files: Receipt["files"] = {};
    for (const file of runtime.files) {
      copyFileSync(join(runtime.folder, file), withFolder(join(draft, file)));
      files[file] = fileSha256(join(draft, file));
    }
    const receipt: Receipt = {
      format: RECEIPT_FORMAT,
      runtime: runtime.version,
      stagedAt: new Date().toISOString(),
      files,
    };
    writeFileSync(join(draft, RECEIPT), `${JSON.stringify(receipt, null, 2)}\n`);
    const proof = await prove(join(draft, BOOTSTRAP));
    moveIn(draft, target, runtime.files);
    return proof;
  } finally {
    rmSync(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}

function moveIn(draft: string, target: string, files: readonly string[]): void {
  const { fault, changed, others } = audit(target);
  const inTheWay = [...changed, ...others.filter((file) => files.some((ours) => `${ours}/`.startsWith(`${file}/`)))];
  if (fault || inTheWay.length > 0) throw new Error(fault ?? `${someOf(inTheWay)} in ${target} would be overwritten.`);
  unstage(target);
  try {
    for (const file of [RECEIPT, ...files]) renameSync(join(draft, file), withFolder(join(target, file)));
  } catch (error) {
    unstage(target);
    throw error;
  }
}

export interface Removal {
  /** Staged files that were as we left them. */
  removed: number;
  /** Staged files that have changed since. */
  kept: string[];
}

/** Removes what a repair staged in `target` and nobody has changed. Nothing where there was no repair. */
export function unstage(target: string, dryRun = false): Removal | undefined {
  const { receipt, fault, intact, changed } = audit(target);
  if (fault) throw new Error(`${fault}, so its files were left alone.`);
  const drafts = deadDrafts(target);
  if (!receipt && drafts.length === 0) return undefined;
  const removal = { removed: intact.length + drafts.flatMap(filesIn).length, kept: changed };
  if (dryRun) return removal;

  for (const draft of drafts) rmSync(draft, { recursive: true, force: true });
  for (const file of intact.toSorted((a, b) => Number(b === BOOTSTRAP) - Number(a === BOOTSTRAP)))
    unlinkSync(join(target, file));
  pruneFolders(target, new Set(Object.keys(receipt?.files ?? {}).flatMap(foldersAbove)));
  // While it stays, it tells the changed files from a runtime that the extension shipped.
  if (receipt && changed.length === 0) unlinkSync(join(target, RECEIPT));
  if (isRealFolder(target) && readdirSync(target).length === 0) rmdirSync(target);
  return removal;
}

const foldersAbove = (file: string): string[] =>
  file.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));

function pruneFolders(target: string, ours: ReadonlySet<string>, below = ""): void {
  if (!ours.has(below)) return;
  for (const entry of readdirSync(join(target, below), { withFileTypes: true }))
    if (entry.isDirectory()) pruneFolders(target, ours, posix.join(below, entry.name));
  if (below && readdirSync(join(target, below)).length === 0) rmdirSync(join(target, below));
}

/** The drafts of repairs that were killed. */
function deadDrafts(target: string): string[] {
  const folder = dirname(target);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const pid = DRAFT.exec(name)?.[1];
    return pid && !isAlive(Number(pid)) ? join(folder, name) : [];
  });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function withFolder(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  return path;
}
