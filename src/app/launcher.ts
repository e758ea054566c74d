import { defaultModel } from "../cline/files/default-model.ts";
import type { Admitted } from "../crew/admission/admit.ts";
import { userCaller } from "../crew/caller.ts";
import { briefing } from "../crew/child/briefing.ts";
import type { Crew } from "../crew/crew.ts";
import { isActiveRun, pickRun } from "../crew/find-run.ts";
import { hasCostCap, priceNotes } from "../crew/models/prices.ts";
import { randomCode } from "../crew/run-id.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Run } from "../ledger/run.ts";
import type { StartInput } from "../ledger/spec.ts";
import { prepareResume } from "../workflow/branch/branch-run.ts";
import { kindOf } from "../workflow/definition/kinds.ts";
import { dryRun, startWorkflow, type WorkflowInput } from "../workflow/run/start.ts";
import { type Choices, settingsUnder } from "./choices.ts";
import { hostCrew } from "./host-crew.ts";
import { type OpenProject, openProject, type ProjectOptions } from "./project.ts";

export interface ResumeChanges {
  /** Another name for its branch. */
  branch?: string;
  /** What is added to its task. Without it, the run must be unfinished. */
  followUp?: string;
  /** Whether it goes on in a process of its own. */
  detach?: boolean;
  /** Absent: as before. */
  onWorkers?: boolean;
}

/** Starts runs for the user, who has no parent model, and hosts them. `RunControl` hands it out. */
export class Launcher {
  readonly #ledger: Ledger;
  readonly #project: OpenProject;
  readonly #crews = new Map<string, Crew>();

  constructor(ledger: Ledger, options: ProjectOptions) {
    this.#ledger = ledger;
    this.#project = openProject(options);
  }

  start(input: StartInput, conversation: string): Promise<Admitted> {
    const caller = userCaller(conversation, chosenModel(this.#project, input));
    return this.#crew(conversation).start({ ...input, notifyParent: false }, caller);
  }

  /** Without `conversation` the run is one of its own, so that `choices` can raise its budget. */
  async runWorkflow(input: WorkflowInput, choices: Choices, conversation = `run-${randomCode(10)}`) {
    const { workflowCatalog } = this.#project;
    // A fault in the file is named even where no provider is set up.
    const { source, steps } = workflowCatalog.find(input.name);
    const needsModel = Object.values(steps).some((step) => kindOf(step) === "agent");
    const caller = userCaller(conversation, needsModel ? chosenModel(this.#project, choices) : undefined);
    if (input.onWorkers) await this.#prepareWorkers();
    const started = await startWorkflow(input, caller, this.#crew(conversation, choices), workflowCatalog);
    return { ...started, source, warnings: [...started.warnings, ...this.#project.settings().ignored] };
  }

  /** Goes on with a workflow that has ended: the one named, or else the latest here. */
  async resume(
    name: string | undefined,
    choices: Choices,
    { branch, followUp, detach = false, onWorkers }: ResumeChanges = {},
  ): Promise<{ run: Run; warnings: string[]; sandbox?: string }> {
    const [ledger, project] = [this.#ledger, this.#project];
    const run = followUp ? this.#ended(name) : this.#unfinished(name);
    await prepareResume(ledger, run, project.env, branch, followUp !== undefined);
    const all = { ...choices, limits: { ...ledger.runs.spec(run.id).limits, ...choices.limits } };
    const plan = ledger.workflows.plan(run.id);
    const base = choices.providerId || choices.modelId ? chosenModel(project, choices) : plan?.model;
    const model = base && { ...base, effort: choices.effort ?? plan?.model?.effort ?? base.effort };
    const settings = settingsUnder(project, all);
    const priced = hasCostCap(all, settings) && (model || run.usage.tokens > 0) ? [model ?? run.progress.model] : [];
    const warnings = await priceNotes(priced, settings, project.models);
    const goesToWorkers = onWorkers ?? ledger.runs.spec(run.id).onWorkers;
    if (goesToWorkers)
      await this.#prepareWorkers().catch((error) => {
        error.message += "\nTo do the rest on this machine, add --no-workers.";
        throw error;
      });
    else if (ledger.runs.spec(run.id).onWorkers)
      warnings.push(...(await (await import("./sent-runs.ts")).leaveWorkers(ledger, run, project.options)));
    const message = {
      prompt: followUp ?? briefing.carryOn,
      isFollowUp: followUp !== undefined,
      detach,
      ...choices.limits,
    };
    const change = () => {
      if (plan) ledger.workflows.setPlan(run.id, { ...plan, model });
      ledger.runs.setSpec(run.id, { ...ledger.runs.spec(run.id), onWorkers: goesToWorkers });
    };
    const crew = this.#crew(run.conversation, all);
    const { sandbox } = crew.message(run.id, message, userCaller(run.conversation, model), change);
    await crew.detacher.started(run.id);
    return { run, warnings, sandbox };
  }

  /** The crew in which an ended run goes on: under its own conversation's budget, and its own workspace's settings. */
  crewOf({ conversation, workspace }: Run): Crew {
    return this.#crew(conversation, undefined, openProject({ ...this.#project.options, workspace, cwd: workspace }));
  }

  /** Moves a run that works here to a process of its own. */
  async detach(runId: string): Promise<void> {
    await [...this.#crews.values()].find((crew) => crew.hosts(runId))?.detacher.handOver(runId);
  }

  async dispose(): Promise<void> {
    const crews = [...this.#crews.values()];
    this.#crews.clear();
    await Promise.all(crews.map((crew) => crew.dispose()));
  }

  #crew(conversation: string, choices: Choices = {}, project = this.#project): Crew {
    const key = `${conversation} ${project.workspace}`;
    const crew = this.#crews.get(key) ?? hostCrew({ conversation, project, ledger: this.#ledger, choices });
    this.#crews.set(key, crew);
    return crew;
  }

  /** What it says must come before the first push, so it cannot wait for the launch's warnings. */
  async #prepareWorkers(): Promise<void> {
    const { options, settings } = this.#project;
    options.log?.((await (await import("./sent-runs.ts")).prepareWorkers(settings(), options)).join("\n"));
  }

  #ended(name?: string): Run {
    const { runs, workflows } = this.#ledger;
    const all = workflows.allIn(this.#project.workspace).map((id) => runs.get(id));
    const run = pickRun(name ? all : all.slice(0, 1), name, "workflow");
    if (isActiveRun(run))
      throw new Error(`${run.id} is still running. To tell it something: crew send ${run.id} "TEXT"`);
    return run;
  }

  #unfinished(name?: string): Run {
    const { runs, workflows } = this.#ledger;
    if (name && runs.find(name)?.status === "completed")
      throw new Error(`${name} has completed. To take it further: crew run --continue ${name} "TEXT"`);
    const all = workflows.unfinishedIn(this.#project.workspace).map((id) => runs.get(id));
    const latest = [...all.filter((run) => !isActiveRun(run)), ...all].slice(0, 1);
    const run = pickRun(name ? all : latest, name, "unfinished workflow");
    if (isActiveRun(run)) throw new Error(`${run.id} is still running in another process.`);
    return run;
  }
}

/** Settles what a workflow would do. It starts nothing, so anyone may ask, also on a machine that could not run it. */
export async function planWorkflow(project: OpenProject, input: WorkflowInput, choices: Choices) {
  const settings = settingsUnder(project, choices);
  const caller = userCaller("");
  try {
    caller.model = chosenModel(project, choices);
  } catch (error) {
    project.options.log?.(error);
  }
  return { settings, ...(await dryRun(input, { project, settings, caller }, project.workflowCatalog)) };
}

function chosenModel(project: OpenProject, choices: Choices) {
  const { providerId, modelId } = settingsUnder(project, choices).defaults;
  const model = defaultModel(project.options.paths, { providerId, modelId });
  return { ...model, effort: choices.effort ?? model.effort };
}
