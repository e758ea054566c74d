import { openCrew } from "../app/open-crew.ts";
import { openSite } from "../app/project.ts";
import { defaultModel } from "../cline/files/default-model.ts";
import type { Paths } from "../cline/files/paths.ts";
import { prompt } from "../crew/admission/start-fields.ts";
import { briefing } from "../crew/child/briefing.ts";
import { pickRun } from "../crew/find-run.ts";
import { askedLimits } from "../crew/limits/budget.ts";
import { modelName } from "../crew/models/choice.ts";
import { hasCostCap, priceNotes } from "../crew/models/prices.ts";
import { randomCode } from "../crew/run-id.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type ParentModel, type Run } from "../ledger/run.ts";
import { effort as effortField } from "../settings/effort.ts";
import { EFFORTS, type Effort } from "../settings/effort-levels.ts";
import { loadSettings } from "../settings/load.ts";
import type { Limits, Settings } from "../settings/schema.ts";
import { UsageError } from "../system/errors.ts";
import { plain } from "../text/plain.ts";
import type { WorkflowCatalog } from "../workflow/definition/catalog.ts";
import { dryRun, startWorkflow } from "../workflow/run/start.ts";
import { follow, userIn } from "./follow.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { describeDryRun, dryRunOf, epilogueOf, runResultOf } from "./run-output.ts";
import { readWords, say, sayJson, warn } from "./terminal.ts";
import { withLedger } from "./with-ledger.ts";
import { currentWorkspace } from "./workspace.ts";

export interface RunOptions {
  workflow?: string;
  resume?: string | true;
  budget?: number;
  maxTokens?: number;
  provider?: string;
  model?: string;
  effort?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** `crew run`: a workflow with no parent model. Resolves to the exit code. */
export async function runCommand(paths: Paths, words: string[], options: RunOptions): Promise<number> {
  const place = openSite({ paths, env: process.env, cwd: process.cwd(), workspace: currentWorkspace() });
  const flags = askedLimits({ maxCost: options.budget, maxTokens: options.maxTokens });
  const settingsUnder = (limits: Partial<Limits>) => asTyped(loadSettings(place.sources), limits, options);
  const effort = typedEffort(options.effort);
  const chosenModel = () => {
    const { providerId, modelId } = settingsUnder({}).defaults;
    const model = defaultModel(paths, { providerId, modelId });
    return { ...model, effort: effort ?? model.effort };
  };
  if (options.resume && words.length > 0)
    throw new UsageError("--resume goes on with the run's own task. Give no other.");
  if (!options.workflow) refuseWorkflowAsTask(words, place.workflowCatalog);
  const request = { name: options.workflow ?? "build", input: await taskOf(words), ...flags };

  if (options.dryRun) {
    const settings = settingsUnder(flags);
    const intake = { site: place.site, settings, caller: userIn("", modelForDryRun(chosenModel)) };
    const planned = dryRunOf(await dryRun(request, intake, place.workflowCatalog, process.env), settings);
    options.json ? sayJson(planned) : say(describeDryRun(planned));
    return 0;
  }

  // Each run has a budget of its own, so an agent that could start one would escape its conversation's.
  onlyTheUserCan("use crew run (an agent has run_workflow)");
  return withLedger(paths, async (ledger) => {
    const earlier = options.resume ? unfinished(ledger, place.site.workspace, options.resume) : undefined;
    const limits = { ...(earlier && ledger.runs.spec(earlier.id).limits), ...flags };
    const plan = earlier && ledger.workflows.plan(earlier.id);
    const base = options.provider || options.model ? chosenModel() : plan?.model;
    const model = base && { ...base, effort: effort ?? plan?.model?.effort ?? base.effort };
    const conversation = earlier?.conversation ?? `run-${randomCode(10)}`;
    const crew = openCrew({
      conversation,
      place,
      paths,
      env: process.env,
      ledger,
      settings: () => settingsUnder(limits),
      onFault: warn,
    });

    async function begin(): Promise<string> {
      if (earlier) {
        const settings = settingsUnder(limits);
        const models = hasCostCap({ limits }, settings) ? [model ?? earlier.progress.model] : [];
        const warnings = await priceNotes(models, settings, place.site.models);
        const message = { prompt: briefing.carryOn, ...flags };
        const setModel = () => plan && ledger.workflows.setPlan(earlier.id, { ...plan, model });
        crew.message(earlier.id, message, userIn(conversation, model), setModel);
        warn([`Resuming ${earlier.label} (${earlier.id}).`, ...warnings].join("\n"));
        return earlier.id;
      }
      // A fault in the file is named even where no provider is set up.
      const { source } = place.workflowCatalog.find(request.name);
      const caller = userIn(conversation, model ?? chosenModel());
      const { runId, warnings } = await startWorkflow(request, caller, crew, place.workflowCatalog);
      const { label, progress } = ledger.runs.get(runId);
      warn(
        [
          `Running the ${source} workflow ${label} (${runId}) on ${modelName(progress.model)}.`,
          ...warnings,
          ...settingsUnder({}).ignored,
        ].join("\n"),
      );
      return runId;
    }

    try {
      const lastEvent = ledger.runs.lastEventId();
      const { run, exitCode } = await follow(crew, await begin(), lastEvent);
      if (options.json) sayJson(runResultOf(ledger, run));
      else console.log(plain(run.progress.text));
      console.error(plain(epilogueOf(run)));
      return exitCode;
    } finally {
      await crew.dispose();
    }
  });
}

/** `crew run review` would otherwise build, editing the checkout, on the one word "review". */
function refuseWorkflowAsTask([word, ...more]: readonly string[], { store }: WorkflowCatalog): void {
  if (word === undefined || more.length > 0 || !store.list().entries.some(({ name }) => name === word)) return;
  throw new UsageError(`"${word}" is a workflow, not a task. To run it: crew run --workflow ${word}`);
}

function typedEffort(typed?: string): Effort | undefined {
  const { success, data } = effortField.safeParse(typed);
  if (!success) throw new UsageError(`--effort is "${typed}". Use one of: ${EFFORTS.join(", ")}.`);
  return data;
}

async function taskOf(words: readonly string[]): Promise<string | undefined> {
  const task = await readWords(words);
  const fault = task.trim() && prompt.safeParse(task).error?.issues[0]?.message;
  if (fault) throw new Error(`The task cannot be used. ${fault}`);
  return task;
}

/** A dry run can check a workflow on a machine that could not run it. */
function modelForDryRun(choose: () => ParentModel): ParentModel | undefined {
  try {
    return choose();
  } catch (error) {
    return void warn(error);
  }
}

/** What the user typed outranks their files and variables. */
function asTyped(settings: Settings, limits: Partial<Limits>, { provider, model }: RunOptions): Settings {
  const { conversation, defaults } = settings;
  return {
    ...settings,
    conversation: {
      ...conversation,
      maxCost: Math.max(conversation.maxCost, limits.maxCost ?? 0),
      maxTokens: Math.max(conversation.maxTokens, limits.maxTokens ?? 0),
    },
    defaults: {
      ...defaults,
      providerId: provider ?? defaults.providerId,
      modelId: model ?? (provider ? undefined : defaults.modelId),
    },
  };
}

function unfinished(ledger: Ledger, workspace: string, name: string | true): Run {
  const runs = ledger.workflows.unfinishedIn(workspace).map((id) => ledger.runs.get(id));
  const idle = runs.filter(({ status }) => !isActive(status));
  if (name !== true && ledger.runs.find(name)?.status === "completed") throw new Error(`${name} has completed.`);
  const run =
    name === true
      ? pickRun([...idle, ...runs].slice(0, 1), undefined, "unfinished workflow")
      : pickRun(runs, name, "unfinished workflow");
  if (isActive(run.status)) throw new Error(`${run.id} is still running in another process.`);
  return run;
}
