import type { GuardPolicy, UserRule } from "../settings/policy.ts";
import type { ToolScope } from "../settings/rule-syntax.ts";
import { messageOf } from "../system/errors.ts";
import { oneLine } from "../text/clip.ts";
import { type Action, Malformed, type ToolRequest, UNKNOWN, Unreadable } from "./action.ts";
import type { CallContext } from "./call-context.ts";
import { breachOf } from "./isolation.ts";
import { dropsLock, LOCKED_FILE } from "./locked-files.ts";
import { isFolder, native } from "./paths.ts";
import { redact } from "./redact.ts";
import { uncommittedFiles } from "./repository.ts";
import { RULES } from "./rules/index.ts";
import type { Rule, RuleContext } from "./rules/rule.ts";
import { SELF_PROTECTION } from "./rules/self-protection.ts";
import { type Overstep, overstepsOf } from "./scopes.ts";
import { exposedBy } from "./secrets.ts";
import { Interpreter } from "./shell/interpreter.ts";
import { runWindows } from "./shell/powershell.ts";
import { whatMayWrite } from "./shell/read-only.ts";
import { matcherOf } from "./user-rules.ts";
import { wildcard } from "./wildcard.ts";

/** Well inside the 3 s that Cline gives a plugin's hook. */
const PATIENCE_MS = 1_500;

export interface Objection {
  verdict: "ask" | "deny";
  /** A built-in rule's id, or the text of one of the user's. */
  rule: string;
  /** The action objected to. */
  subject: string;
  reason: string;
  safer: string;
  /** What is wrong with the shape of the input, where that is the only fault. */
  malformed?: string;
  /** Present for a call with several commands: each one that is objected to, this objection's own included. */
  refused?: (Objection & { command: string })[];
}

export interface Judgement {
  /** Absent: the call may run. */
  objection?: Objection;
  actions: Action[];
}

export interface JudgeOptions {
  context: CallContext;
  policy: Pick<GuardPolicy, "rules" | "off" | "sharedBranches">;
  /** Whether commands must be shown to change nothing. */
  readOnlyShell?: boolean;
  /** The limits that a preset sets within its tools. */
  scopes?: readonly ToolScope[];
  /** Whether changes must stay in the workspace. */
  confined?: boolean;
  /** Where the context's workspace is a worktree: the checkouts that it comes from. */
  isolatedFrom?: string[];
  deadline?: number;
}

/** Judges one call. It never throws: what it cannot judge, it denies. */
export function judge(requests: readonly ToolRequest[], terms: JudgeOptions): Judgement {
  const { context, readOnlyShell, deadline = Date.now() + PATIENCE_MS } = terms;
  try {
    const followed = requests.map((request) => follow(request, context, deadline));
    const actions = followed.flatMap((it) => it.actions);
    const objectionTo = actionJudge(actions, terms, deadline);
    const strictestTo = ({ request, actions, fault }: Followed): Objection | undefined => {
      if (fault) return fault;
      let question: Objection | undefined;
      for (const action of actions) {
        const objection = leavesWorktree(action, terms) ?? objectionTo(action);
        if (objection?.verdict === "deny") return objection;
        question ??= objection;
      }
      const oversteps = overstepsOf(request, actions, terms).map(outOfScope);
      return (readOnlyShell && notReadOnly(request)) || oversteps.find(isDenial) || question || oversteps[0];
    };
    const objections = followed.map(strictestTo);
    const objection = objections.find(isDenial) ?? objections.find(Boolean);
    const refused = requests.flatMap((request, at) => {
      const own = objections[at];
      return own && request.kind === "run" ? { ...own, command: oneLine(redact(request.command), 200) } : [];
    });
    const isBatch = requests.length > 1 && refused.length > 0;
    return { objection: objection && isBatch ? { ...objection, refused } : objection, actions };
  } catch (error) {
    return { objection: cannotJudge(error), actions: [] };
  }
}

export function cannotJudge(error: unknown): Objection {
  const isOurs = !(error instanceof Unreadable || error instanceof RangeError);
  const cause = error instanceof RangeError ? "it is nested too deeply or too large" : oneLine(messageOf(error), 300);
  return {
    verdict: "deny",
    rule: isOurs ? "guard-fault" : "unreadable",
    subject: "this call",
    reason: isOurs ? `The guard failed: ${cause}.` : `The guard cannot tell what it does: ${cause}.`,
    safer: isOurs ? "Tell the user." : "Correct it, or split it into shorter and plainer calls.",
    ...(error instanceof Malformed && { malformed: error.message }),
  };
}

const isDenial = (objection?: Objection) => objection?.verdict === "deny";

interface Followed {
  request: ToolRequest;
  actions: Action[];
  /** Present where what it does cannot be told. */
  fault?: Objection;
}

function follow(request: ToolRequest, context: CallContext, deadline: number): Followed {
  try {
    return { request, actions: actionsOf(request, context, deadline) };
  } catch (error) {
    // The commands that there was no time for are not at fault.
    if (Date.now() > deadline) throw error;
    return { request, actions: [], fault: cannotJudge(error) };
  }
}

function actionsOf(request: ToolRequest, context: CallContext, deadline: number): Action[] {
  const shell = new Interpreter(context, deadline);
  if (request.kind === "fetch") shell.emit(request);
  else if (request.kind !== "run") {
    const path = request.path.replace(/^~(?=[\\/]|$)/, () => context.home);
    if (request.kind === "read") shell.read(path, { search: request.search });
    else if (request.kind === "write") shell.write(path, request.how);
    else shell.delete(path, { isRecursive: false, isMoved: request.isMoved });
  } else if (!context.isWindows) shell.script(request.command);
  else {
    // The call does not say whether PowerShell, cmd or Git Bash will get it.
    const bash = new Interpreter(context, deadline);
    runWindows(request.command, shell);
    try {
      bash.script(request.command);
    } catch (error) {
      if (!/not valid shell/.test(messageOf(error))) throw error;
    }
    return [...shell.actions, ...bash.actions];
  }
  return shell.actions;
}

/** For one action: the user's deny, then the built-in denials unless allowed, then any ask. */
function actionJudge(
  actions: readonly Action[],
  { context, policy }: JudgeOptions,
  deadline: number,
): (action: Action) => Objection | undefined {
  let uncommitted: string[] | undefined;
  const situation: RuleContext = {
    ...context,
    actions,
    isShared: (branch) => policy.sharedBranches.some((pattern) => wildcard(pattern)(branch)),
    uncommitted: () => (uncommitted ??= uncommittedFiles(context.workspace)),
  };
  const users = policy.rules.map((rule) => ({ rule, matches: matcherOf(rule, context) }));
  const builtIn = RULES.filter((rule) => rule === SELF_PROTECTION || !policy.off.includes(rule.id));

  function objectionTo(action: Action): Objection | undefined {
    if (Date.now() > deadline) throw new Unreadable("the guard ran out of time");
    if (action.kind === "read" && action.search) {
      const reading = (path: string): Action => ({ kind: "read", path, named: path, via: action.via });
      const whole = isFolder(action.path) ? objectionTo(reading(action.path)) : undefined;
      const file = whole ? undefined : exposedBy(action.search, action.path, (path) => !!objectionTo(reading(path)));
      return file ? objectionTo(reading(file)) : whole;
    }
    if (dropsLock(action, context)) return { verdict: "deny", subject: describe(action), ...LOCKED_FILE };
    const user = (verdict: UserRule["verdict"]) =>
      users.find(({ rule, matches }) => rule.verdict === verdict && matches(action))?.rule;
    const applies = (rule: Rule) => rule[action.kind]?.(action as never, situation);
    const rule = user("deny") ?? (user("allow") ? [SELF_PROTECTION] : builtIn).find(applies) ?? user("ask");
    if (!rule) return undefined;
    const subject = describe(action);
    if ("id" in rule)
      return { verdict: rule.verdict ?? "deny", rule: rule.id, subject, reason: rule.reason, safer: rule.safer };
    return {
      verdict: rule.verdict === "ask" ? "ask" : "deny",
      rule: rule.rule,
      subject,
      reason: rule.reason ?? `It matches a rule in ${rule.file}.`,
      safer: rule.safer ?? "Do the task without it, or tell the user why it is needed.",
    };
  }
  return objectionTo;
}

function leavesWorktree(action: Action, { context, isolatedFrom }: JudgeOptions): Objection | undefined {
  const breach = isolatedFrom?.map((origin) => breachOf(action, context, origin)).find(Boolean);
  return breach && { verdict: "deny", rule: "worktree", subject: describe(action), ...breach };
}

function outOfScope({ culprit, ...overstep }: Overstep): Objection {
  const subject = typeof culprit === "string" ? oneLine(redact(culprit), 200) : describe(culprit);
  return { ...overstep, rule: "tool-scope", subject };
}

function notReadOnly(request: ToolRequest): Objection | undefined {
  const culprit = request.kind === "run" && whatMayWrite(request.command);
  if (!culprit) return undefined;
  return {
    verdict: "deny",
    rule: "read-only-shell",
    subject: oneLine(redact(culprit), 200),
    reason: "Your shell is read-only, and this cannot be shown to change nothing.",
    safer:
      "Use plain commands such as ls, cat, grep, find, sed -n, git log, git diff and git show, without redirecting to a file.",
  };
}

export function describe(action: Action): string {
  const target =
    action.kind === "run"
      ? [action.name, ...action.args].join(" ")
      : action.kind === "fetch"
        ? action.url
        : native(action.path);
  return oneLine(redact(`${action.kind} ${target.replaceAll(UNKNOWN, "…")}`), 200);
}
