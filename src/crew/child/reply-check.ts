import type { Progress } from "../../ledger/run.ts";
import type { RunSpec } from "../../ledger/spec.ts";
import { runShell } from "../../shell/run-shell.ts";
import { counted } from "../../text/figures.ts";
import { environmentIn } from "../../worktree/command-environment.ts";
import type { Project } from "../project.ts";
import type { PermitCommand } from "./approvals.ts";
import { briefing } from "./briefing.ts";
import { compileOutputSchema } from "./output-schema.ts";
import type { RunRecorder } from "./run-recorder.ts";

const MENDING_CHANCES = 2;

export type ReplyOutcome = { correction: string } | ({ status: "completed" | "failed" } & Partial<Progress>);

/** Decides whether a child's final reply ends its task. A wrong shape or a failed check goes back to it a few times. */
export class ReplyCheck {
  readonly #recorder: RunRecorder;
  readonly #project: Project;
  readonly #permit: PermitCommand;
  #blankReplies = 0;
  #wrongShapes = 0;
  #failedChecks = 0;

  constructor(recorder: RunRecorder, project: Project, permit: PermitCommand) {
    this.#recorder = recorder;
    this.#project = project;
    this.#permit = permit;
  }

  async check(text: string, spec: RunSpec, signal: AbortSignal): Promise<ReplyOutcome> {
    // Cline fails a reply with nothing in it, but completes on one of white space or of reasoning alone.
    if (!text.trim()) {
      if (this.#blankReplies++ < MENDING_CHANCES) return { correction: briefing.blankReply };
      return { status: "failed", reason: "Its final reply was blank." };
    }
    const verdict = spec.outputSchema ? (await compileOutputSchema(spec.outputSchema))(text) : { data: undefined };
    if ("errors" in verdict) {
      if (this.#wrongShapes++ < MENDING_CHANCES) return { correction: briefing.mend(verdict.errors) };
      return { status: "failed", text, reason: `Its reply does not fit outputSchema: ${verdict.errors}` };
    }
    return (await this.#objection(text, spec, signal)) ?? { status: "completed", text, ...verdict };
  }

  async #objection(text: string, spec: RunSpec, signal: AbortSignal): Promise<ReplyOutcome | undefined> {
    const { check, cwd, planMode } = spec;
    if (!check) return undefined;
    if (planMode) return { status: "failed", text, reason: "Its check cannot run in plan mode." };
    const { command, shown, variables, retries, timeoutSeconds } = check;
    await this.#permit(shown);
    this.#recorder.save({ activity: `checking: ${shown}` });
    const { shell } = this.#project;
    const env = await environmentIn(spec.worktree, this.#project.env);
    const failure = await runShell(shell, command, { cwd, env: { ...env, ...variables }, timeoutSeconds, signal });
    this.#recorder.log("check", `${failure ? "failed" : "passed"}: ${shown}`);
    if (!failure) return undefined;
    if (this.#failedChecks++ < retries) return { correction: briefing.checkFailed(shown, failure) };
    return {
      status: "failed",
      text,
      reason: `Its check failed ${counted(this.#failedChecks, "time")}: ${shown}\n${failure}`,
    };
  }
}
