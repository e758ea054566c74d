import { dirname } from "node:path";
import { absolute, exists, isWithin, real } from "../guard/paths.ts";
import { oneLine } from "../text/clip.ts";
import type { Denial, SandboxPlace, SandboxPolicy } from "./place.ts";
import { type FileRules, innermost, isHidden, isWritable } from "./rules.ts";
import { isServed } from "./sockets.ts";

const MAX_DENIALS = 5;
const MAX_LINES = 200;
const LONGEST_LINE = 1_000;

const WRITE_FAULT = /read-only file system|\bEROFS\b|device or resource busy|\bEBUSY\b/i;
const READ_FAULT = /permission denied|\bEACCES\b|no such file|\bENOENT\b|directory nonexistent/i;
const NETWORK_FAULT =
  /network is unreachable|could(n't| not) (resolve|connect)|failure in name resolution|failed to connect|connection refused|\b(ENETUNREACH|EAI_AGAIN|ECONNREFUSED)\b/i;
const LOOPBACK_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)(?::| port )(\d+)/;

interface Terms {
  place: SandboxPlace;
  policy: SandboxPolicy;
  rules: FileRules;
}

interface Ended extends Terms {
  cwd: string;
  output: string;
  hasFailed: boolean;
  /** The addresses that the proxy refused while it ran. */
  refused: string[];
}

const ONLY_OFF = "Only `sandbox: off` in crew.yaml allows it.";
const OTHER_PRESET = "No sandbox setting allows it: use a preset without `shell: read-only`, outside plan mode.";
const SHARED_REFS =
  "The branches and tags belong to the user's checkout, so stay on your own HEAD. A push is not kept back by this, and what you fetch is in FETCH_HEAD.";
const listing = (key: string, entry: string) => `To allow it, add ${entry} to sandbox.${key} in crew.yaml.`;

/** What the sandbox kept a command from. The kernel tells only the command, so its complaints are held against the rules. */
export function denialsOf(ended: Ended): Denial[] {
  const lines = ended.output
    .split("\n")
    .filter(
      (line) => line.length <= LONGEST_LINE && [WRITE_FAULT, READ_FAULT, NETWORK_FAULT].some((it) => it.test(line)),
    )
    .slice(0, MAX_LINES);
  const denials = [
    ...ended.refused.map(unlistedHost),
    ...lines.flatMap((line) => fileDenial(line, ended) ?? []),
    ...(ended.refused.length === 0
      ? noRoute(
          lines.filter((line) => NETWORK_FAULT.test(line)),
          ended,
        )
      : []),
  ];
  return [...new Map(denials.map((it) => [it.subject, it])).values()].slice(0, MAX_DENIALS);
}

/** What the model is told. */
export function explain(denials: readonly Denial[]): string {
  const reasons = denials.map(({ subject, reason }) => `Blocked by the crew sandbox: ${subject}. ${reason}`);
  return [...reasons, "Do not work around it. If the task needs it, say so in your reply."].join("\n");
}

export const unlistedHost = (address: string): Denial => ({
  rule: "sandbox-network",
  subject: `connect to ${oneLine(address, 200)}`,
  reason: "That host is not among those that the user has listed.",
  remedy: listing("network", oneLine(address, 200)),
});

function noRoute(faults: string[], { policy: { isReadOnly, hosts }, hasFailed }: Ended): Denial[] {
  if (!hasFailed || faults.length === 0 || !(isReadOnly || hosts)) return [];
  const ports = faults.flatMap((line) => Number(LOOPBACK_PORT.exec(line)?.[1]) || []);
  const port = ports.find(isServed);
  // It would have failed outside too: the command's own server is not up yet.
  if (ports.length > 0 && !port) return [];
  const subject = `connect to ${port ? `localhost:${port}` : "the network"}`;
  const denial = { rule: "sandbox-network", subject } as const;
  if (isReadOnly) return [{ ...denial, reason: "Your shell is read-only, and has no network.", remedy: OTHER_PRESET }];
  const reason = `You can reach only your own servers, and through HTTP_PROXY these hosts: ${oneLine(hosts?.join(", ") || "none", 300)}.`;
  return [{ ...denial, reason, remedy: listing("network", port ? `localhost:${port}` : "the host") }];
}

function fileDenial(line: string, ended: Ended): Denial | undefined {
  const { rules, cwd, hasFailed } = ended;
  const isWrite = WRITE_FAULT.test(line);
  if (!isWrite && !READ_FAULT.test(line)) return undefined;
  const paths = pathsIn(line).map((path) => real(absolute(cwd, path)));
  const secret = paths.find((path) => isHidden(path, rules) && (isWrite || exists(path)));
  if (secret) return secretDenial(isWrite ? "write" : "read", secret, ended);
  const path = paths.find((path) => !isWritable(path, rules));
  // A line that names no such path may be a quotation, or about a folder that the command has changed to.
  return isWrite && (path || (hasFailed && /read-only/i.test(line))) ? writeDenial(path, ended) : undefined;
}

const isGuarded = (path: string, { guarded, keys }: SandboxPlace) =>
  [...guarded, ...keys.hidden].some((it) => isWithin(path, real(it)));

function secretDenial(deed: "read" | "write", path: string, { place, policy, rules }: Terms): Denial {
  const opened = innermost(path, rules.hidden) ?? path;
  return {
    rule: `sandbox-${deed}`,
    subject: `${deed} ${path}`,
    reason: "It holds credentials or leads to a program outside the sandbox, so it is hidden from your commands.",
    remedy: isGuarded(path, place) ? ONLY_OFF : policy.isReadOnly ? OTHER_PRESET : listing("write", opened),
  };
}

export function writeDenial(path: string | undefined, terms: Terms): Denial {
  const { place, policy, rules } = terms;
  if (path && isHidden(path, rules)) return secretDenial("write", path, terms);
  const denial = { rule: "sandbox-write", subject: `write ${path ?? "a file"}` } as const;
  if (policy.isReadOnly)
    return { ...denial, reason: "Your shell is read-only. Only $TMPDIR can be written.", remedy: OTHER_PRESET };
  const kept = path && innermost(path, rules.readOnly);
  if (path && (isGuarded(path, place) || place.roots.some((root) => kept && isWithin(kept, root))))
    return { ...denial, reason: "Only the user can change settings, hooks and the crew's records.", remedy: ONLY_OFF };
  if (path && rules.sharedGit && isWithin(path, rules.sharedGit))
    return { ...denial, reason: SHARED_REFS, remedy: listing("write", rules.sharedGit) };
  const reason = `You can write only in ${place.roots.join(", ")}, the temporary folder and the package caches.`;
  return { ...denial, reason, remedy: path ? wayToWrite(path, place.home) : listing("write", "its folder") };
}

/** A mount needs something that exists, and the whole home is too much to suggest. */
function wayToWrite(path: string, home: string): string {
  const folder = dirname(path);
  if (!isWithin(home, folder)) return exists(folder) ? listing("write", folder) : wayToWrite(folder, home);
  return `${listing("write", path)}${exists(path) ? "" : " Create it first."}`;
}

/** The paths that an error message may be about, the likeliest first. */
function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(/(?<!\w)['"‘`]([^'"’`]+)['"’`]/g)].map(([, path = ""]) => path);
  if (quoted.length > 0) return quoted.reverse();
  const parts = line.split(": ");
  const before = parts[parts.findIndex((part) => WRITE_FAULT.test(part) || READ_FAULT.test(part)) - 1] ?? "";
  const path = /(?:^| )(\/.*)$/.exec(before)?.[1] ?? before.split(" ").at(-1);
  return path ? [path] : [];
}
