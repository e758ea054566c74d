import type { Objection } from "../guard/objection.ts";

/** The doctor finds these reports in the guard's log by this wording. */
export const NOT_ACTED_ON = "which is not acted on here";

/** What all the hooks of one event have said. */
export interface HookAnswers {
  objections: Objection[];
  /** `input` is absent where the change has no form in Cline's tool. */
  rewrites: { by: string; input?: unknown; wanted: string }[];
  /** For the model. */
  context: string[];
  /** For the user. */
  problems: string[];
  /** Why the agent must stop altogether. */
  stop?: string;
  /** What the model is to read in place of the tool's result. */
  replacement?: { title: string; output: unknown };
}

export const noAnswers = (): HookAnswers => ({ objections: [], rewrites: [], context: [], problems: [] });

export function strictestOf(objections: readonly (Objection | undefined)[]): Objection | undefined {
  return objections.find((objection) => objection?.verdict === "deny") ?? objections.find(Boolean);
}

export function rewriteOf({ rewrites }: HookAnswers, isPossible: boolean): { input?: unknown; objection?: Objection } {
  const [first] = rewrites;
  if (!first) return {};
  const isAgreed = new Set(rewrites.map(({ input }) => JSON.stringify(input))).size === 1;
  if (isPossible && isAgreed && first.input !== undefined) return { input: first.input };
  return {
    objection: {
      verdict: "deny",
      rule: first.by,
      subject: "this call",
      reason: `A hook wants to change it, ${isAgreed ? "which cannot be done here" : "and another wants it otherwise"}.`,
      safer: `Make the call as the hook would have it: ${first.wanted}`,
    },
  };
}
