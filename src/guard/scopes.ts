import { describeScope, type ToolScope, type Verdict } from "../settings/rule-syntax.ts";
import { clip } from "../text/clip.ts";
import { fitsStars } from "../text/stars.ts";
import type { Action, ToolRequest } from "./action.ts";
import { type CallContext, isOutside } from "./call-context.ts";
import { isWithin } from "./paths.ts";
import { exposedBy } from "./secrets.ts";
import { type ScopeBreach, shellBreaches } from "./shell/scope.ts";
import { matcherOf } from "./user-rules.ts";

/** Something that a child's preset does not let it do. */
export interface Overstep {
  verdict: "ask" | "deny";
  culprit: Action | string;
  reason: string;
  safer: string;
}

const SCOPED_AS = { run: "Bash", read: "Read", write: "Edit", delete: "Edit", fetch: "WebFetch" } as const;

/** A scope binds its own tool: `Edit(docs/**)` does not limit a shell that the preset also grants. */
export function overstepsOf(
  request: ToolRequest,
  actions: readonly Action[],
  { context, scopes = [], confined }: { context: CallContext; scopes?: readonly ToolScope[]; confined?: boolean },
): Overstep[] {
  const oversteps = scopes
    .filter(({ tool }) => tool === SCOPED_AS[request.kind])
    .flatMap((scope) => {
      const findings =
        request.kind === "run"
          ? shellBreaches(request.command, actions, scope, context)
          : findingsOf(actions, scope, context);
      const plainly =
        request.kind === "run" ? ", with plain commands that set no variable and redirect to no file" : "";
      const reason = `Your preset limits you to ${clip(describeScope(scope), 600)}.`;
      const safer = `Keep within that${plainly}, or report what you could not do.`;
      return findings.flatMap(({ verdict, culprit }) =>
        verdict === "allow" ? [] : { verdict, culprit, reason, safer },
      );
    });
  const escaping = confined && actions.find((action) => changesOutside(action, context));
  if (!escaping) return oversteps;
  const reason = "Your preset lets you change files only in the workspace.";
  return [{ verdict: "deny", culprit: escaping, reason, safer: "Report the change instead." }, ...oversteps];
}

function changesOutside(action: Action, context: CallContext): boolean {
  if (action.kind !== "write" && action.kind !== "delete") return false;
  return isOutside(action.path, context) && !isWithin(action.path, context.cwd);
}

function findingsOf(actions: readonly Action[], { tool, rules }: ToolScope, context: CallContext): ScopeBreach[] {
  const matchers = rules.map(({ pattern, verdict }) => {
    const matches = matcherOf({ rule: `${tool}(${pattern})`, verdict }, context);
    // OpenCode's star also crosses folders. A denial is read both ways.
    const crosses = (action: Action) =>
      verdict !== "allow" && "path" in action && fitsStars(pattern, action.path.replace(`${context.workspace}/`, ""));
    return { verdict, matches: (action: Action) => pattern === "*" || matches(action) || crosses(action) };
  });
  const verdictOn = (action: Action): Verdict => matchers.findLast(({ matches }) => matches(action))?.verdict ?? "deny";
  const reading = (path: string): Action => ({ kind: "read", path, named: path, via: [] });
  return actions.flatMap((action) => {
    if (action.kind !== "read" || !action.search) return { verdict: verdictOn(action), culprit: action };
    const shown = exposedBy(action.search, action.path, (path) => verdictOn(reading(path)) !== "allow");
    return shown ? { verdict: verdictOn(reading(shown)), culprit: reading(shown) } : [];
  });
}
