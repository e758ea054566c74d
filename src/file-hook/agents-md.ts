import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { GuardPolicy } from "../settings/policy.ts";

const BEGIN = "<!-- crew guard: begin -->";
const END = "<!-- crew guard: end -->";

const BUILT_IN: [ids: string, line: string][] = [
  ["delete-", "delete the project, `.git`, or anything outside the workspace and temp folders"],
  ["git-discard", "discard uncommitted work (`git reset --hard`, `git checkout .`, `git clean`); stash it instead"],
  ["git-force-push", "force-push or delete a shared branch"],
  ["git-history", "rewrite or prune history"],
  ["secret-", "read or send secrets such as `.env` and private keys; read `.env.example` instead"],
  ["system-", "change disks, system files or accounts"],
  ["destroy-", "drop databases or destroy infrastructure"],
  ["self-protection", "change the guard's settings, hooks, trust or approvals"],
];

/** Adds or renews the marked section. `projectFile` is the only file whose rules it lists: AGENTS.md is shared. */
export function writeAgentsSection(file: string, { rules, off }: GuardPolicy, projectFile: string): void {
  const own = rules.filter(({ verdict, file }) => verdict !== "allow" && file === projectFile);
  const section = [
    BEGIN,
    "## Guarded actions",
    "",
    "A hook checks every tool call, and a blocked call can end the task. Ask the user instead of trying to:",
    "",
    ...BUILT_IN.filter(([ids]) => !off.includes(ids)).map(([, line]) => `- ${line}`),
    ...own.map(({ rule }) => `- use \`${rule.replace(/[`<\s]+/g, " ")}\``),
    END,
    "",
  ].join("\n");
  const { before, after } = around(file);
  const gap = before === "" || after !== undefined ? "" : "\n";
  writeFileSync(
    file,
    Buffer.concat([Buffer.from(before + gap, "latin1"), Buffer.from(section), Buffer.from(after ?? "", "latin1")]),
  );
}

/** Returns whether there was a section. */
export function removeAgentsSection(file: string): boolean {
  const { before, after } = around(file);
  if (after === undefined) return false;
  const rest = (after === "" ? before.replace(/\n$/, "") : before) + after;
  if (rest === "") rmSync(file);
  else writeFileSync(file, rest, "latin1");
  return true;
}

/** The bytes around the section. `after` is absent where there is none. */
function around(file: string): { before: string; after?: string } {
  const text = existsSync(file) ? readFileSync(file, "latin1") : "";
  if (text.includes("\0")) throw new Error(`${file} is not in UTF-8, so it was left alone.`);
  const [start, end] = [text.indexOf(BEGIN), text.indexOf(END)];
  if (start === -1 && end === -1) return { before: text };
  if (start === -1 || end < start)
    throw new Error(`${file} has only one of the two "crew guard" marks, so it was left alone.`);
  return { before: text.slice(0, start), after: text.slice(end + END.length).replace(/^\r?\n/, "") };
}
