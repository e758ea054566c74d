import type { Run } from "../../ledger/run.ts";
import type { Limits } from "../../settings/schema.ts";
import { dollars, duration, tokenCount } from "../../text/figures.ts";

/** How a person goes on with a run that ended before its work was done. */
export interface NextStep {
  /** Why it ended, in their terms. */
  cause: string;
  /** What they must do first. */
  advice?: string;
  command: string;
  /** The run that goes on, which for a step is its workflow. */
  runId: string;
  /** The higher limit that the command gives it. */
  raise?: { limit: keyof Limits; to: number };
}

export interface EndedRun extends Pick<Run, "id" | "status" | "usage"> {
  kind: "subagent" | "workflow" | "step";
  reason?: string;
  /** Those that it was started with. */
  limits: Partial<Limits>;
  detached?: boolean;
  undone?: boolean;
}

const LIMITS: Record<keyof Limits, { flag: string; name: string; figure(amount: number): string }> = {
  maxCost: { flag: "--budget", name: "budget", figure: (cost) => dollars({ cost, unpriced: false }) },
  maxTokens: { flag: "--max-tokens", name: "limit on tokens", figure: tokenCount },
  maxIterations: { flag: "--max-requests", name: "limit on requests", figure: String },
  timeoutSeconds: { flag: "--timeout", name: "time limit", figure: (seconds) => duration(seconds * 1000) },
};
const SPENT =
  /It reached (the workflow's |the conversation's |\w+'s )?(maxCost|maxTokens|maxIterations|timeoutSeconds) \((?:([\d.]+) used of )?([\d.]+)\)\./;
const FORECAST = /the pilot forecasts (\$)?([\d.]+)([kM])?/;
const FORECAST_MARGIN = 1.5;
const BAD_KEY = /\b401\b|unauthori[sz]ed|authentication|api.?key/i;
const SIGN_IN = "The provider refused the key. Sign in again with cline auth.";
/** A command and its output may say anything. */
const FROM_A_COMMAND =
  /(check fail|prepare failed|command:|approved its call|It exited with|It did not end|It was killed).*/s;

/** A stored reason is written for a model, and may name a tool that a person cannot call. */
export function withoutToolAdvice(reason: string): string {
  return reason.replaceAll(" message_subagent resumes it from its last saved turn.", "");
}

export function causeOf(reason: string): string {
  return withoutToolAdvice(reason).replace(new RegExp(SPENT, "g"), describeSpent);
}

/** Why a run was not let go on, from the error that a model would get. */
export function describeRefusal(message: string): string {
  return causeOf(
    message.replace(/^It cannot go on: (.*?) is spent\..*/s, "It reached $1. Resume it with a higher limit."),
  );
}

export function nextStepOf(run: EndedRun): NextStep {
  const { id: runId, reason = "" } = run;
  const cause = causeOf(reason);
  const { advice, raise } = remedyFor(run, reason);
  const flags = (raise ? ` ${LIMITS[raise.limit].flag} ${raise.to}` : "") + (run.detached ? " --detach" : "");
  if (run.kind === "subagent") return { cause, advice, raise, runId, command: `crew send ${runId} "Go on."${flags}` };
  const command = `crew run --resume ${runId}${flags}`;
  return {
    cause,
    advice: run.undone ? `Put its changes back first, with crew undo --redo ${runId}.` : advice,
    raise,
    runId,
    command,
  };
}

function describeSpent(
  _: string,
  owner: string | undefined,
  limit: keyof Limits,
  used: string | undefined,
  most: string,
) {
  const { name, figure } = LIMITS[limit];
  const share = used === undefined ? "" : `, with ${figure(Number(used))} used`;
  return `It reached ${owner ?? "its "}${name} of ${figure(Number(most))}${share}.`;
}

function remedyFor({ kind, status, limits, usage }: EndedRun, reason: string): Pick<NextStep, "advice" | "raise"> {
  const faults = reason.replace(FROM_A_COMMAND, "");
  const [, owner = "", name, used = "0", most] = SPENT.exec(faults) ?? [];
  if (!name && status === "limit_reached") return { raise: raiseForForecast(faults, usage) };
  if (!name) return status === "failed" && BAD_KEY.test(faults) ? { advice: SIGN_IN } : {};
  const limit = name as keyof Limits;
  const raise = { limit, to: rounded(2 * Math.max(Number(used), Number(most))) };
  if (kind !== "subagent") {
    if (owner || (kind === "workflow" && status === "limit_reached")) return { raise };
    return { advice: `Raise the step's ${limit} in the workflow's file, or limits.${limit} in crew.yaml.` };
  }
  if (owner === "the conversation's ") return { advice: `Raise conversation.${limit} in crew.yaml.` };
  if (owner) return { advice: `Give ${owner.replace("'s ", "")} a higher limit.` };
  return limits[limit] === Number(most) ? { raise } : { advice: `Raise limits.${limit} in crew.yaml.` };
}

/** A pilot stops a run before its budget is spent. */
function raiseForForecast(faults: string, usage: Run["usage"]): NextStep["raise"] {
  const [, isCost, amount, unit] = FORECAST.exec(faults) ?? [];
  if (!amount) return undefined;
  if (isCost) return { limit: "maxCost", to: rounded(usage.cost + Number(amount) * FORECAST_MARGIN) };
  const tokens = Number(amount) * (unit === "M" ? 1e6 : unit === "k" ? 1000 : 1);
  return { limit: "maxTokens", to: rounded(usage.tokens + tokens * FORECAST_MARGIN) };
}

/** To what a person would type. */
function rounded(amount: number): number {
  const near = Number(amount.toPrecision(2));
  return near >= 1 ? Math.ceil(near) : near;
}
