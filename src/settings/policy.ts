import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../system/errors.ts";
import { readJsonFile, writeJsonFile } from "../system/json-file.ts";
import { readTextFile } from "../system/read-file.ts";
import { type ExternalHook, readClaudeHooks } from "./claude-hooks.ts";
import { DEFAULT_HOOK_SECONDS, HOOK_EVENTS } from "./hook-events.ts";
import type { ParsedPolicy } from "./policy-parser.ts";
import type { TrustStore } from "./trust.ts";

const MAX_FILE_BYTES = 256 * 1024;
const MAX_CACHED_FILES = 16;
const SHARED_BRANCHES = [
  "main",
  "master",
  "trunk",
  "develop",
  "development",
  "dev",
  "staging",
  "stable",
  "prod",
  "production",
  "release",
  "release/*",
  "release-*",
];

export interface UserRule {
  verdict: "allow" | "ask" | "deny";
  rule: string;
  /** Where it was written. */
  file: string;
  reason?: string;
  safer?: string;
  matches?: string[];
  misses?: string[];
}

export interface GuardPolicy {
  rules: UserRule[];
  /** The ids of built-in rules. */
  off: string[];
  sharedBranches: string[];
  hooks: ExternalHook[];
  /** The projects whose hooks wait for `crew trust`. */
  untrustedHooks: string[];
  hookTimeoutSeconds: number;
  onHookFailure: "report" | "block";
  /** Files that trusted hook commands name. Changing one would switch those hooks off. */
  trustedScripts: string[];
  /** Broken files, and trust that has lapsed. */
  problems: string[];
  /** What waits for `crew trust`. */
  ignored: string[];
}

export interface PolicySources {
  globalFile: string;
  /** The folders that may hold `.cline` and `.claude`. */
  projects: readonly string[];
  trust: TrustStore;
  /** Keeps what was parsed, because loading the parser takes longer than the rest of the file hook. */
  cacheFile: string;
}

export function defaultPolicy(): GuardPolicy {
  return {
    rules: [],
    off: [],
    sharedBranches: [...SHARED_BRANCHES],
    hooks: [],
    untrustedHooks: [],
    hookTimeoutSeconds: DEFAULT_HOOK_SECONDS,
    onHookFailure: "report",
    trustedScripts: [],
    problems: [],
    ignored: [],
  };
}

/** The `guard` and `hooks` settings. A file that is broken adds a problem, and nothing else. */
export async function loadPolicy({ globalFile, projects, trust, cacheFile }: PolicySources): Promise<GuardPolicy> {
  const policy = defaultPolicy();
  add(policy, globalFile, await readPolicyFile(globalFile, cacheFile), true);
  for (const root of projects) {
    const { state, scripts } = trust.check(root);
    const isTrusted = state === "trusted";
    const file = join(root, ".cline", "crew.yaml");
    const claude = readClaudeHooks(root);
    const own = await readPolicyFile(file, cacheFile);
    add(policy, file, own, isTrusted, root);
    if (!isTrusted && (claude.hooks.length > 0 || HOOK_EVENTS.some((event) => own.hooks?.[event]?.length)))
      policy.untrustedHooks.push(root);
    if (state === "lapsed")
      policy.problems.push(
        `The trust in ${root} has lapsed, because its files changed. Its hooks and exceptions are off until \`crew trust\`.`,
      );
    if (isTrusted) {
      policy.hooks.push(...claude.hooks);
      policy.problems.push(...claude.problems);
      policy.trustedScripts.push(...scripts);
    } else if (claude.hooks.length > 0)
      policy.ignored.push(`The hooks in ${join(root, ".claude")} do not run until \`crew trust\`.`);
  }
  return policy;
}

function add(
  policy: GuardPolicy,
  file: string,
  { guard = {}, hooks = {}, problem }: ParsedPolicy,
  isTrusted: boolean,
  root?: string,
) {
  const loosening = <T>(key: string, values: T[] = []): T[] => {
    if (isTrusted || values.length === 0) return values;
    policy.ignored.push(`${file}: "${key}" is ignored until \`crew trust\`.`);
    return [];
  };
  if (problem) policy.problems.push(problem);
  const lists = { deny: guard.deny, ask: guard.ask, allow: loosening("guard.allow", guard.allow) };
  for (const verdict of ["deny", "ask", "allow"] as const)
    policy.rules.push(...(lists[verdict] ?? []).map((rule) => ({ ...rule, verdict, file })));
  policy.off.push(...loosening("guard.off", guard.off));
  policy.sharedBranches.push(...(guard.sharedBranches ?? []));
  for (const event of HOOK_EVENTS) {
    for (const { format = "cline", ...hook } of loosening(`hooks.${event}`, hooks[event]))
      policy.hooks.push({ ...hook, event, format, root });
  }
  // A shorter time would let a project starve the user's own hooks.
  const { timeoutSeconds, onFailure } = hooks;
  policy.hookTimeoutSeconds =
    loosening("hooks.timeoutSeconds", timeoutSeconds ? [timeoutSeconds] : [])[0] ?? policy.hookTimeoutSeconds;
  if (onFailure && (isTrusted || onFailure === "block")) policy.onHookFailure = onFailure;
}

/** It holds no file's text, which may have a token in it. */
type Cache = { path: string; version: string; parsed: ParsedPolicy }[];

async function readPolicyFile(path: string, cacheFile: string): Promise<ParsedPolicy> {
  if (!existsSync(path)) return {};
  let text: string;
  let version: string;
  try {
    const { ino, size, ctimeNs } = statSync(path, { bigint: true });
    version = `${ino} ${size} ${ctimeNs}`;
    text = readTextFile(path, MAX_FILE_BYTES);
  } catch (error) {
    return { problem: `${path}: ${messageOf(error)}. Its guard rules and hooks are off; the built-in rules are on.` };
  }
  const stored = readJsonFile(cacheFile);
  const cache: Cache = Array.isArray(stored) ? stored : [];
  const known = cache.find((entry) => entry?.path === path && entry.version === version)?.parsed;
  if (known) return known;

  const parsed = (await import("./policy-parser.ts")).parsePolicy(path, text);
  try {
    // A broken file is read anew each time: a later version may understand it.
    if (!parsed.problem)
      writeJsonFile(
        cacheFile,
        [{ path, version, parsed }, ...cache.filter((entry) => entry?.path !== path)].slice(0, MAX_CACHED_FILES),
      );
  } catch {
    // It is only slower without.
  }
  return parsed;
}
