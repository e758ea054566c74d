import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../system/builtin.ts";
import { readJsonFile } from "../system/json-file.ts";

/** It lies among the staged files, so it goes when the editor deletes them. */
export const RECEIPT = "cline-crew-receipt.json";
export const RECEIPT_FORMAT = 1;

const receiptSchema = z.object({
  format: z.literal(RECEIPT_FORMAT),
  /** The version of `@cline/core` that the files came from. */
  runtime: z.string(),
  stagedAt: z.string(),
  /** The SHA-256 of each file, by its path from the receipt's folder, with forward slashes. */
  files: z.record(z.string(), z.string()),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** What file managers leave in any folder that they have shown. */
const LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

/** How a folder compares with the receipt in it. Without a usable receipt, all its files are `others`. */
export interface Audit {
  receipt?: Receipt;
  /** Why the receipt that is there cannot be used. */
  fault?: string;
  intact: string[];
  changed: string[];
  missing: string[];
  others: string[];
}

export function audit(folder: string): Audit {
  const { receipt, fault } = isRealFolder(folder) ? readReceipt(join(folder, RECEIPT)) : {};
  // Only what the walk finds is ever touched, so no path in a receipt can lead out of the folder.
  const present = filesIn(folder).filter((file) => file !== RECEIPT && !LITTER.test(file));
  const staged = new Map(Object.entries(receipt?.files ?? {}));
  const result: Audit = { receipt, fault, intact: [], changed: [], missing: [], others: [] };
  for (const file of present) {
    const path = join(folder, file);
    if (!staged.has(file)) result.others.push(file);
    else if (lstatSync(path).isFile() && fileSha256(path) === staged.get(file)) result.intact.push(file);
    else result.changed.push(file);
    staged.delete(file);
  }
  return { ...result, missing: [...staged.keys()] };
}

function readReceipt(path: string): Pick<Audit, "receipt" | "fault"> {
  if (!existsSync(path)) return {};
  const stored = readJsonFile(path) as { format?: unknown } | null | undefined;
  const parsed = receiptSchema.safeParse(stored);
  if (parsed.success) return { receipt: parsed.data };
  const isNewer = typeof stored?.format === "number" && stored.format > RECEIPT_FORMAT;
  return { fault: `${path} ${isNewer ? "was written by a newer cline-crew" : "is damaged"}` };
}

export const isRealFolder = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Everything below `folder` but folders. Links are listed, not followed. */
export function filesIn(folder: string): string[] {
  if (!isRealFolder(folder)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)).map((file) => `${entry.name}/${file}`) : entry.name,
  );
}

export const fileSha256 = (path: string) => sha256(readFileSync(path));
