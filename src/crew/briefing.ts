import { canChangeThings } from "../catalog/access.ts";
import { describeGauge, type Gauge } from "./budget.ts";
import { accessOf, type RunSpec } from "./spec.ts";

/** Everything that the crew itself says to a child. */
export const briefing = {
  system(spec: RunSpec): string {
    const facts = [
      "You are a subagent, working in the background for another agent. The user cannot see you.",
      `Working directory: ${spec.cwd} (${process.platform}). Give file tools absolute paths.`,
      !canChangeThings(accessOf(spec)) && "You are read-only. Where a change is needed, describe it.",
      accessOf(spec).readOnlyShell &&
        accessOf(spec).tools?.includes("run_commands") !== false &&
        "Your shell runs only plain commands that look, such as ls, rg, find, git log and git diff.",
      "Notes are shared with your parent and siblings through save_handoff and read_handoff. They are not files in the working directory.",
      "list_skills and get_skill give you methods for particular kinds of work.",
      "Settle small doubts yourself and say what you assumed. Use ask_parent only where a wrong guess would waste the task.",
      "A reply without a tool call ends your work, and is all that your parent receives. Make it complete, and say plainly what you did not finish or verify.",
      spec.outputSchema &&
        `That reply must be only JSON that fits this JSON Schema: ${JSON.stringify(spec.outputSchema)}`,
    ];
    return `${spec.role}\n\n# Your situation\n\n${facts.flatMap((fact) => (fact ? `- ${fact}` : [])).join("\n")}`;
  },

  forkedTask: (task: string) =>
    `The conversation above is your parent's, for background. You are now its subagent, with your own tools, and your only task is this:\n\n${task}`,

  wrapUp: (gauge: Gauge) =>
    `[crew] You are near a limit: ${describeGauge(gauge)}. Wrap up now: give your final reply, with what is done and what is left.`,

  repeating:
    "[crew] You keep making the same call. Change your approach or give your final reply, or you will be stopped.",

  takeOver: "[crew] The previous model failed, and you are taking over. Continue the task from where it stands.",

  carryOn: "[crew] Your work was interrupted. Check the effect of your last step, then continue the task.",

  mend: (errors: string) =>
    `[crew] Your reply does not fit the output schema: ${errors}. Reply again with only the corrected JSON.`,
};
