import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import type { Checkout } from "./checkout.ts";
import { decodeName } from "./names.ts";

/** A merge that changed nothing, because it would put work at risk. Both texts are sentences for a person. */
export interface Held {
  outcome: "held";
  reason: string;
  remedy: string;
}

export const held = (reason: string, remedy: string): Held => ({ outcome: "held", reason, remedy });

/** What git keeps in its folder during each operation. `git am` shares a folder with one kind of rebase. */
const OPERATIONS = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["BISECT_LOG", "bisect"],
] as const;

function stateFile({ gitDir }: Checkout, name: string): string | undefined {
  return existsSync(join(gitDir, name)) ? readFileSync(join(gitDir, name), "utf8").trim() : undefined;
}

const hasReftable = ({ commonDir }: Checkout) => existsSync(join(commonDir, "reftable"));

async function operationIn(checkout: Checkout): Promise<string | undefined> {
  for (const [name, operation] of OPERATIONS) {
    if (existsSync(join(checkout.gitDir, name))) return operation;
    if (!name.endsWith("_HEAD") || !hasReftable(checkout)) continue;
    if (await checkout.git.line(["rev-parse", "--quiet", "--verify", name], { mayDecline: true })) return operation;
  }
  // Between two commits of a series, only the list of the rest shows it.
  const rest = stateFile(checkout, "sequencer/todo");
  return rest ? (rest.startsWith("revert") ? "revert" : "cherry-pick") : undefined;
}

/** Aborting an operation would erase whatever was written during it, and continuing might commit it. */
export async function heldByOperation(checkout: Checkout): Promise<Held | undefined> {
  const operation = await operationIn(checkout);
  if (!operation) return undefined;
  const ways =
    operation === "bisect" ? "`git bisect reset`" : `\`git ${operation} --continue\` or \`git ${operation} --abort\``;
  return held(`A \`git ${operation}\` is in progress in ${checkout.root}.`, `End it with ${ways}.`);
}

const BRANCHES = "refs/heads/";

/** The branch's ref, or the commit where HEAD is detached. A rebase or a bisect is on the branch that it set out from. */
async function branchOf(checkout: Checkout): Promise<string> {
  const rebased = stateFile(checkout, "rebase-merge/head-name") ?? stateFile(checkout, "rebase-apply/head-name");
  if (rebased?.startsWith(BRANCHES)) return rebased;
  const bisected = stateFile(checkout, "BISECT_START");
  if (bisected) return /^[0-9a-f]{40,}$/.test(bisected) ? bisected : BRANCHES + bisected;
  if (!hasReftable(checkout)) return (stateFile(checkout, "HEAD") ?? "").replace(/^ref: /, "");
  const ref = await checkout.git.run(["symbolic-ref", "--quiet", "HEAD"], { mayDecline: true });
  return decodeName(ref).trim() || checkout.git.line(["rev-parse", "HEAD"]);
}

const recordOf = ({ commonDir }: Checkout, id: string) => join(commonDir, "crew", `${id}.branch`);

/** Notes the branch that the worktree's work is meant for. One of our own worktrees has none to leave. */
export async function recordBranch(parent: Checkout, id: string): Promise<void> {
  if (parent.isOurs) return;
  writeJsonFile(recordOf(parent, id), await branchOf(parent));
}

export function forgetBranch(checkout: Checkout, id: string): void {
  rmSync(recordOf(checkout, id), { force: true });
}

/** A worktree without a record, as the first release made them, merges on any branch. */
export async function heldByBranch(parent: Checkout, id: string): Promise<Held | undefined> {
  const [then, now] = [readJsonFile(recordOf(parent, id)), await branchOf(parent)];
  if (typeof then !== "string" || then === now) return undefined;
  const isBranch = (head: string) => head.startsWith(BRANCHES);
  if (!isBranch(then) && !isBranch(now)) {
    const ancestry = await parent.git.answer(["merge-base", "--is-ancestor", then, now], { mayDecline: true });
    if (!ancestry.declined) return undefined;
  }
  const name = (head: string) => (isBranch(head) ? head.slice(BRANCHES.length) : head.slice(0, 12));
  const described = (head: string) => `the ${isBranch(head) ? "branch" : "commit"} ${name(head)}`;
  return held(
    `The work was begun on ${described(then)}, and ${parent.root} is now on ${described(now)}.`,
    `Switch back to ${name(then)}, or land it where you are with \`crew merge ${id} --here\`.`,
  );
}
