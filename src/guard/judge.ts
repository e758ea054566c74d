import type { GuardPolicy, UserRule } from "../settings/policy.ts";
import { splitRule, type ToolScope } from "../settings/rule-syntax.ts";
import { messageOf } from "../system/errors.ts";
import { oneLine } from "../text/clip.ts";
import { type Action, Malformed, type ToolRequest, UNKNOWN, Unreadable } from "./action.ts";
import { NO_OTHER_WAY, withFollowableAdvice } from "./advice.ts";
import type { CallContext } from "./call-context.ts";
import { breachOf } from "./isolation.ts";
import { fileFinder } from "./listing.ts";
import { dropsLock, LOCKED_FILE } from "./locked-files.ts";
import type { Objection } from "./objection.ts";
import { isFolder, native } from "./paths.ts";
import { redact } from "./redact.ts";
import { uncommittedFiles } from "./repository.ts";
import { RULES } from "./rules/index.ts";
import { PUBLISH } from "./rules/publish.ts";
import type { Rule, RuleContext } from "./rules/rule.ts";
import { SELF_PROTECTION } from "./rules/self-protection.ts";
import { type Overstep, overstepsOf } from "./scopes.ts";
import { exposedBy } from "./secrets.ts";
import { Interpreter } from "./shell/interpreter.ts";
import { runWindows } from "./shell/powershell.ts";
import { whatMayWrite } from "./shell/read-only.ts";
import { branchMatcher, matcherOf } from "./user-rules.ts";

/** Well inside the 3 s that Cline gives a plugin's hook. */
const PATIENCE_MS = 1_500;

export interface Judgement {
  /** Absent: the call may run. */
  objection?: Objection;
  actions: Action[];
  /** What it does besides, if the programs that the guard does not know run their arguments. */
  guessed?: Action[];
}

export interface JudgeOptions extends Partial<Pick<RuleContext, "inherited" | "isDetached">> {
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
  const deadline = terms.deadline ?? Date.now() + PATIENCE_MS;
  const { objection, ...rest } = weigh(requests, terms, deadline);
  const isAllowed = (command: string) => !weigh([{ kind: "run", command }], terms, deadline).objection;
  return objection ? { ...rest, objection: withFollowableAdvice(objection, terms, isAllowed) } : rest;
}

function weigh(requests: readonly ToolRequest[], terms: JudgeOptions, deadline: number): Judgement {
  const { context, readOnlyShell } = terms;
  try {
    const followed = requests.map((request) => follow(request, context, deadline));
    for (const [request, { actions }] of followed.entries()) for (const action of actions) action.request = request;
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
      const oversteps = overstepsOf(request, actions.filter(isCertain), terms).map(outOfScope);
      return (readOnlyShell && notReadOnly(request, context)) || oversteps.find(isDenial) || question || oversteps[0];
    };
    const objections = followed.map(strictestTo);
    const objection = objections.find(isDenial) ?? objections.find(Boolean);
    const refused = requests.flatMap((request, at) => {
      const own = objections[at];
      return own && request.kind === "run" ? { ...own, command: oneLine(redact(request.command), 200) } : [];
    });
    const isBatch = requests.length > 1 && refused.length > 0;
    return {
      objection: objection && isBatch ? { ...objection, refused } : objection,
      actions: actions.filter(isCertain),
      guessed: actions.filter((action) => !isCertain(action)),
    };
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
const isCertain = ({ isGuessed }: Action) => !isGuessed;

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
  { context, policy, inherited, isDetached = false }: JudgeOptions,
  deadline: number,
): (action: Action) => Objection | undefined {
  let uncommitted = inherited?.uncommitted;
  const situation: RuleContext = {
    ...context,
    actions,
    inherited,
    isDetached,
    isShared: branchMatcher(policy.sharedBranches),
    uncommitted() {
      uncommitted ??= uncommittedFiles(context.workspace);
      return uncommitted;
    },
  };
  const users = policy.rules.map((rule) => ({ rule, matches: matcherOf(rule, context, policy.sharedBranches) }));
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
    const matching = users.flatMap(({ rule, matches }) => (matches(action) ? rule : []));
    const user = (verdict: UserRule["verdict"]) => matching.find((rule) => rule.verdict === verdict);
    // Leave to publish is no leave to force a push.
    const isLifted = (rule: Rule) =>
      rule !== SELF_PROTECTION &&
      matching.some((own) => own.verdict === "allow" && (rule === PUBLISH || splitRule(own.rule)?.tool !== "Publish"));
    const applies = (rule: Rule) => rule[action.kind]?.(action as never, situation);
    const rule = user("deny") ?? builtIn.find((it) => !isLifted(it) && applies(it)) ?? user("ask");
    if (!rule) return undefined;
    const subject = describe(action);
    if ("id" in rule)
      return { verdict: rule.verdict ?? "deny", rule: rule.id, subject, reason: rule.reason, safer: rule.safer };
    return {
      verdict: rule.verdict === "ask" ? "ask" : "deny",
      rule: rule.rule,
      subject,
      reason: rule.reason ?? `It matches a rule in ${rule.file}.`,
      safer: rule.safer ?? NO_OTHER_WAY,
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

function notReadOnly(request: ToolRequest, { workspace }: CallContext): Objection | undefined {
  const culprit = request.kind === "run" && whatMayWrite(request.command, fileFinder(workspace));
  if (!culprit) return undefined;
  return {
    verdict: "deny",
    rule: "read-only-shell",
    subject: oneLine(redact(culprit), 200),
    reason: "Your shell is read-only, and this cannot be shown to change nothing.",
    safer:
      "Use commands that only look, without redirecting to a file. Such are `ls`, `cat <file>`, `grep <pattern> <file>`, `find .` and `git log`.",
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
