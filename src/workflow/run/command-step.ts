import { onBranch, workingFolder } from "../../crew/admission/plan-launch.ts";
import { CallRecorder } from "../../crew/changes/call-recorder.ts";
import { namingPublications } from "../../crew/child/publication-recorder.ts";
import type { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Crew } from "../../crew/crew.ts";
import { shellOf } from "../../crew/sandboxing.ts";
import type { Settings } from "../../settings/schema.ts";
import { Excerpt } from "../../shell/excerpt.ts";
import { failureOf } from "../../shell/run-shell.ts";
import { environmentIn } from "../../worktree/command-environment.ts";
import { fill } from "../definition/template.ts";
import { checkOf } from "./check-command.ts";
import { jsonIn } from "./printed-json.ts";
import { type JobControl, JobFailure, type JobRequest, type JobResult, type StepExecutor } from "./step-executor.ts";
import type { UserRequests } from "./user-requests.ts";

const DEFAULT_SECONDS = 600;
const KEPT_CHARS = 1_000_000;
const REASON_CHARS = 4_000;
/** As `timeout` and bash report them. */
const [TIMED_OUT, KILLED] = [124, 137];

/** Runs the command of a `run` step. One that was cut off runs again from its start. */
export class CommandStep implements StepExecutor {
  readonly #crew: Crew;
  readonly #recorder: RunRecorder;
  readonly #requests: UserRequests;
  readonly #changes: CallRecorder;
  readonly #settings: Settings;

  constructor(crew: Crew, runId: string, recorder: RunRecorder, requests: UserRequests, settings: Settings) {
    this.#settings = settings;
    this.#crew = crew;
    this.#recorder = recorder;
    this.#requests = requests;
    const { cwd, worktree } = crew.ledger.runs.spec(runId);
    // On a branch, the workflow's worktree is its record.
    this.#changes = new CallRecorder(runId, worktree ? undefined : cwd, crew.project.env, recorder);
  }

  async execute(job: JobRequest, { signal, heartbeat }: JobControl): Promise<JobResult> {
    const { ledger, project } = this.#crew;
    const { run = "", workingDirectory = ".", timeoutSeconds = DEFAULT_SECONDS } = job.definition;
    const spec = ledger.runs.spec(job.runId);
    if (spec.planMode) throw new Error("A command cannot run in plan mode.");
    const values = { ...job.values, item: job.item };
    const { command, shown, variables } = checkOf({ run, retries: 0, timeoutSeconds }, values);
    const cwd = workingFolder(spec.cwd, onBranch(fill(workingDirectory, values), spec));
    heartbeat({});
    await this.#requests.permit(shown);
    const env = { ...(await environmentIn(spec.worktree, project.env)), ...variables };
    this.#recorder.log("run", `${job.step}: ${shown}`);
    const confined = shellOf(project, { runId: job.runId, spec, settings: this.#settings });
    const shell = namingPublications(confined, this.#crew.guard, this.#recorder, job.runId);
    const ended = await this.#changes.during(() =>
      shell.run(command, { cwd, env, signal, timeoutSeconds, maxOutputChars: KEPT_CHARS }),
    );
    const text = ended.output.trimEnd();
    const exitCode = ended.code ?? (ended.timedOut ? TIMED_OUT : KILLED);
    const result = { text, data: jsonIn(text), exitCode, filesChanged: [] };
    const excerpt = new Excerpt(REASON_CHARS);
    excerpt.add(text);
    const failure = failureOf({ ...ended, output: `${excerpt}` }, timeoutSeconds);
    if (failure) throw new JobFailure(failure, result);
    return result;
  }
}
