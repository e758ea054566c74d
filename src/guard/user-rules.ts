import picomatch from "picomatch";
import type { UserRule } from "../settings/policy.ts";
import { splitRule } from "../settings/rule-syntax.ts";
import type { Action } from "./action.ts";
import type { CallContext } from "./call-context.ts";
import { absolute, real } from "./paths.ts";
import { outletOf } from "./publications.ts";
import { parseGit } from "./shell/options.ts";
import { escapeWildcards, wildcard } from "./wildcard.ts";

export type Matcher = (action: Action) => boolean;

/** The actions that one of the user's rules speaks of. */
export function matcherOf(
  { rule, verdict }: Pick<UserRule, "rule" | "verdict">,
  context: CallContext,
  sharedBranches: readonly string[] = [],
): Matcher {
  const { tool, pattern } = splitRule(rule) ?? {};
  if (tool === "Publish")
    return (action) => {
      const outlet = action.kind === "run" ? outletOf(action, branchMatcher(sharedBranches)) : undefined;
      return outlet?.reachesOthers === true && [undefined, "*", outlet.kind].includes(pattern);
    };
  if (tool === "Bash") {
    const matches = commandMatcher(pattern ?? "*");
    // An allowed command is allowed all that it does.
    if (verdict === "allow") return ({ via }) => via.some(matches);
    return (action) => action.kind === "run" && [...action.via, plainForm(action.name, action.args)].some(matches);
  }
  if (tool === "WebFetch") {
    const host = (pattern ?? "*").replace(/^domain:/, "").toLowerCase();
    const matches = wildcard(host);
    return (action) => action.kind === "fetch" && matches(hostOf(action.url));
  }
  const kinds = tool === "Read" ? ["read"] : tool === "Delete" ? ["delete"] : ["write", "delete"];
  const { matches, bases } = pathMatcher(pattern ?? "//**", context);
  return (action) => {
    if (!("path" in action) || !kinds.includes(action.kind)) return false;
    if (matches(action.path)) return true;
    if (verdict === "allow") return false;
    if (action.kind !== "delete") return matches(action.named);
    return action.isRecursive && bases.some((base) => base.startsWith(`${action.path}/`));
  };
}

export const branchMatcher = (patterns: readonly string[]) => (branch: string) =>
  patterns.some((pattern) => wildcard(pattern)(branch));

export function commandMatcher(pattern: string): (command: string) => boolean {
  const spelt = pattern.replace(/:\*$/, " *").replace(/\s+/g, " ");
  const matches = wildcard(spelt.split("*").map(escapeWildcards).join("*"));
  // `git push *` also covers a bare `git push`.
  return (command) => matches(command) || (spelt.endsWith(" *") && matches(`${command} `));
}

export function plainForm(name: string, args: readonly string[]): string {
  const { verb, rest } = parseGit(args);
  return (name === "git" ? [name, verb, ...rest] : [name, ...args]).join(" ");
}

function pathMatcher(pattern: string, { workspace, home }: CallContext) {
  const places = (): [root: string, glob: string][] => {
    if (pattern.startsWith("//")) return [["/", pattern.slice(2)]];
    if (pattern.startsWith("~/")) return [[home, pattern.slice(2)]];
    // Claude Code reads one slash as the project's root, and most people mean the disk's.
    if (pattern.startsWith("/")) return [workspace, "/"].map((root) => [root, pattern.slice(1)]);
    return [[workspace, /\/./.test(pattern) ? pattern : `**/${pattern}`]];
  };
  const parts = places().flatMap(([root, whole]) => {
    const { base, glob } = picomatch.scan(whole.replace(/\/$/, ""));
    const test = glob ? picomatch([glob, `${glob}/**`], { dot: true }) : () => true;
    const folder = absolute(root, base);
    return [...new Set([folder, real(folder)])].map((from) => ({ from, test, isWhole: !glob || glob === "**" }));
  });
  return {
    bases: parts.map(({ from }) => from),
    matches: (path: string) =>
      parts.some(({ from, test, isWhole }) => {
        const prefix = from === "/" ? from : `${from}/`;
        return path === from ? isWhole : path.startsWith(prefix) && test(path.slice(prefix.length));
      }),
  };
}

function hostOf(url: string): string {
  try {
    return new URL(url.includes("://") ? url : `https://${url}`).hostname.replace(/\.$/, "");
  } catch {
    return "";
  }
}
