import { join } from "node:path";
import { type GuardPolicy, loadPolicy, type PolicySources } from "../settings/policy.ts";
import { messageOf } from "../system/errors.ts";
import { pathWithin } from "../system/path-within.ts";
import type { Action, ToolRequest } from "./action.ts";
import { type CallContextParts, callContextOf } from "./call-context.ts";
import { ExpiringFiles } from "./expiring-files.ts";
import { type HeldCall, HeldCalls, heldCallOf } from "./held-calls.ts";
import { cannotJudge, type Judgement, type JudgeOptions, judge } from "./judge.ts";
import { GuardLog, type LogEntry } from "./log.ts";
import type { Objection } from "./objection.ts";
import { Presence } from "./presence.ts";
import { RULES } from "./rules/index.ts";
import { SELF_PROTECTION } from "./rules/self-protection.ts";

const DAY_MS = 24 * 3_600_000;

export interface GuardParts {
  by: LogEntry["by"];
  /** Where the guard keeps its records. */
  folder: string;
  place: CallContextParts;
  sources: PolicySources;
}

export interface GuardedCall
  extends Pick<JudgeOptions, "readOnlyShell" | "scopes" | "confined" | "deadline" | "inherited" | "isDetached"> {
  session: string;
  /** Throws where the input cannot be read. */
  requests(): ToolRequest[];
  /** Absent: the place's. */
  cwd?: string;
  /** Present where the caller works in a worktree, made from the checkout `repo`, and that from the user's `origin`. */
  worktree?: { path: string; repo: string; origin?: string };
  /** Present where that worktree is the caller's own. It asks git, so it is called only where it can change the verdict. */
  findInherited?(): Promise<JudgeOptions["inherited"]>;
}

export interface GuardDecision {
  /** What to tell the model, where the call must not run. */
  refusal?: string;
  /** What the call would do. */
  actions: readonly Action[];
  /** Absent where it could not be judged. */
  judgement?: Judgement;
  /** Present where it is refused only until the user allows it. */
  held?: HeldCall;
  /** Those of the policy that the session has not yet heard of. */
  problems: string[];
}

/** The engine with the user's policy, the log and the one-time grants around it. Every host goes through it. */
export class Guard {
  readonly log: GuardLog;
  readonly heldCalls: HeldCalls;
  readonly presence: Presence;
  readonly #parts: GuardParts;
  readonly #reported: ExpiringFiles<true>;

  constructor(parts: GuardParts) {
    this.#parts = parts;
    this.log = new GuardLog(parts.folder);
    this.heldCalls = new HeldCalls(parts.folder);
    this.presence = new Presence(parts.folder);
    this.#reported = new ExpiringFiles(join(parts.folder, "reported"), DAY_MS);
  }

  /** Read afresh each time, so that an edit needs no restart. */
  async policy(): Promise<GuardPolicy> {
    const policy = await loadPolicy(this.#parts.sources);
    const ids = RULES.filter((rule) => rule !== SELF_PROTECTION).map(({ id }) => id);
    for (const id of policy.off.filter((id) => !ids.includes(id)))
      policy.problems.push(`guard.off: "${id}" is not a rule that can be turned off. These are: ${ids.join(", ")}.`);
    return policy;
  }

  context(policy: GuardPolicy, cwd = this.#parts.place.cwd, worktree?: GuardedCall["worktree"]) {
    const { place } = this.#parts;
    const scripts = policy.trustedScripts;
    // A merge would carry a change to a worktree's copy into the trusted script.
    const copies = worktree
      ? [worktree.repo, place.workspace]
          .flatMap((root) => scripts.flatMap((script) => pathWithin(root, script) ?? []))
          .map((inside) => join(worktree.path, inside))
      : [];
    const guarded = [...(place.guarded ?? []), ...scripts, ...copies];
    return callContextOf({ ...place, cwd, workspace: worktree?.path ?? place.workspace, guarded });
  }

  judge(call: GuardedCall, policy: GuardPolicy): Judgement {
    try {
      const requests = call.requests();
      if (requests.length === 0) return { actions: [] };
      const context = this.context(policy, call.cwd, call.worktree);
      const isolatedFrom = [call.worktree?.repo, call.worktree?.origin].filter((root) => root !== undefined);
      return judge(requests, { ...call, context, policy, isolatedFrom });
    } catch (error) {
      return { objection: cannotJudge(error), actions: [] };
    }
  }

  /** Judges a call by the present policy, and records the outcome. It never rejects. */
  async screen(call: GuardedCall): Promise<GuardDecision> {
    try {
      const policy = await this.policy();
      const problems = this.report(call.session, policy.problems);
      let judgement = this.judge(call, policy);
      if (call.findInherited && maySpareOwnWork(judgement))
        judgement = this.judge({ ...call, inherited: await call.findInherited() }, policy);
      const { objection, actions } = judgement;
      const refusal = objection && this.settle(call, objection);
      const held = refusal && objection.verdict === "ask" ? this.questionAbout(call) : undefined;
      return { refusal, actions, judgement, held, problems };
    } catch (error) {
      return { refusal: this.settle(call, cannotJudge(error)), actions: [], problems: [] };
    }
  }

  /** Records an objection and words it. Nothing where it is a question that the user has answered. */
  settle(call: GuardedCall, objection: Objection, callId?: string): string | undefined {
    const { verdict, rule, subject, reason, safer } = objection;
    const question = verdict === "ask" ? this.questionAbout(call) : undefined;
    const isGranted = question && this.heldCalls.spend(question, callId);
    this.record(call.session, {
      kind: isGranted ? "granted" : verdict,
      rule,
      text: `${subject}, in: ${describeCall(call)}`,
    });
    if (isGranted) return undefined;
    if (objection.malformed) return `This call did not run (${rule}): ${objection.malformed}.`;
    if (!question)
      return `Blocked by the crew guard (${rule}): ${subject}. ${reason} Safer: ${safer} Do not work around it.${refusedIn(objection)}`;
    this.heldCalls.ask(question);
    const how = `\`/guard allow ${question.id}\` in Cline or \`crew guard allow ${question.id}\` in a terminal`;
    return `Held by the crew guard (${rule}): ${subject}. ${reason} Safer: ${safer} The user can allow this one call with ${how}. After that, make the same call again.${refusedIn(objection)}`;
  }

  questionAbout(call: GuardedCall): HeldCall {
    const { workspace, cwd } = this.#parts.place;
    return heldCallOf(workspace, describeCall(call), [call.cwd ?? cwd, call.requests()]);
  }

  record(session: string, entry: Pick<LogEntry, "kind" | "rule" | "text">): void {
    this.log.add({ ...entry, by: this.#parts.by, session, workspace: this.#parts.place.workspace });
  }

  /** Logs the problems that this session has not yet heard of, and returns them. */
  report(session: string, problems: readonly string[]): string[] {
    return problems.filter((text) => {
      const key = `${session}-${checksum(text)}`;
      if (this.#reported.get(key)) return false;
      this.record(session, { kind: "problem", text });
      try {
        this.#reported.put(key, true);
      } catch {
        // It is then reported again.
      }
      return true;
    });
  }
}

function maySpareOwnWork({ objection }: Judgement): boolean {
  const ids = [objection, ...(objection?.refused ?? [])].map((it) => it?.rule);
  return RULES.some(({ id, sparesOwnWork }) => sparesOwnWork && ids.includes(id));
}

/** A model that hears of only the first would send the batch again and again. Each reason is given once. */
function refusedIn({ refused, reason }: Objection): string {
  if (!refused) return "";
  const given = new Set([reason]);
  const lines = refused.map((it) => {
    const why = given.has(it.reason) ? "" : ` ${it.reason} Safer: ${it.safer}`;
    given.add(it.reason);
    return `\n- ${it.command} (${it.rule})${why}`;
  });
  return `\nNo command of this call ran. These were refused:${lines.join("")}`;
}

function describeCall(call: GuardedCall): string {
  const wordsOf = (request: ToolRequest) =>
    request.kind === "run"
      ? request.command
      : `${request.kind} ${request.kind === "fetch" ? request.url : request.path}`;
  try {
    return call.requests().map(wordsOf).join("\n");
  } catch (error) {
    return messageOf(error);
  }
}

const checksum = (text: string) => [...text].reduce((sum, character) => (sum * 31 + character.charCodeAt(0)) >>> 0, 0);
