import { constants } from "node:os";
import { text as readAll } from "node:stream/consumers";
import { defaultModel } from "../cline/default-model.ts";
import type { Paths } from "../cline/paths.ts";
import { openSite } from "../cline/site.ts";
import { isAutoApproveOff } from "../cline/user-files.ts";
import { briefing } from "../crew/briefing.ts";
import { askedLimits } from "../crew/budget.ts";
import type { Caller, ParentModel } from "../crew/caller.ts";
import { orderStop } from "../crew/control.ts";
import type { Crew } from "../crew/crew.ts";
import { modelName } from "../crew/model-choice.ts";
import { randomCode } from "../crew/run-id.ts";
import type { RunSpec } from "../crew/spec.ts";
import { prompt } from "../crew/start-fields.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { loadSettings } from "../settings/load.ts";
import type { Limits, Settings } from "../settings/schema.ts";
import { printable } from "../text/clip.ts";
import { messageOf } from "../text/errors.ts";
import { openCrew } from "../tools/open-crew.ts";
import type { Plan } from "../workflow/plan.ts";
import { rehearse, startWorkflow } from "../workflow/start.ts";
import { pickRun } from "./find-run.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { describeRehearsal, epilogueOf, rehearsalOf, resultOf } from "./run-output.ts";
import { showProgress } from "./run-progress.ts";
import { say, sayJson } from "./terminal.ts";
import { withLedger } from "./with-ledger.ts";
import { currentWorkspace } from "./workspace.ts";

const LIMIT_REACHED = 3;

export interface RunOptions {
  workflow?: string;
  resume?: string | true;
  budget?: number;
  maxTokens?: number;
  provider?: string;
  model?: string;
  dryRun?: boolean;
  json?: boolean;
}

const warn = (text: string) => console.error(printable(text));

/** `crew run`: a workflow with no parent model. Resolves to the exit code. */
export async function runCommand(paths: Paths, words: string[], options: RunOptions): Promise<number> {
  const place = openSite({ paths, env: process.env, cwd: process.cwd(), workspace: currentWorkspace() });
  const flags = askedLimits({ maxCost: options.budget, maxTokens: options.maxTokens });
  const settingsUnder = (limits: Partial<Limits>) => asTyped(loadSettings(place.sources), limits, options, paths);
  const chosenModel = () => {
    const { providerId, modelId } = settingsUnder({}).defaults;
    return defaultModel(paths, { providerId, modelId });
  };
  if (options.resume && words.length > 0) throw new Error("--resume goes on with the run's own task. Give no other.");
  const request = { name: options.workflow ?? "build", input: await taskOf(words), ...flags };

  if (options.dryRun) {
    const settings = settingsUnder(flags);
    const intake = { site: place.site, settings, caller: callerFor("", modelForDryRun(chosenModel)) };
    const rehearsal = rehearsalOf(await rehearse(request, intake, place.library, process.env), settings);
    options.json ? sayJson(rehearsal) : say(describeRehearsal(rehearsal));
    return 0;
  }

  // Each run has a budget of its own, so an agent that could start one would escape its conversation's.
  onlyTheUserCan("use crew run (an agent has run_workflow)");
  return withLedger(paths, async (ledger) => {
    const earlier = options.resume ? unfinished(ledger, place.site.workspace, options.resume) : undefined;
    const limits = { ...(earlier && ledger.runs.spec<RunSpec>(earlier.id).limits), ...flags };
    const plan = earlier && ledger.workflows.plan<Plan>(earlier.id);
    const model = options.provider || options.model ? chosenModel() : plan?.model;
    const conversation = earlier?.conversation ?? `run-${randomCode(10)}`;
    const crew = openCrew({
      conversation,
      place,
      paths,
      env: process.env,
      resolveSdk: () => import.meta.resolve("@cline/core"),
      ledger,
      settings: () => settingsUnder(limits),
      onFault: (error) => warn(`crew: ${messageOf(error)}`),
    });

    async function begin(): Promise<string> {
      if (earlier) {
        const message = { prompt: briefing.carryOn, ...flags };
        const setModel = () => ledger.workflows.setPlan(earlier.id, { ...plan, model });
        crew.message(earlier.id, message, callerFor(conversation, model), setModel);
        warn(`Resuming ${earlier.label} (${earlier.id}).`);
        return earlier.id;
      }
      // A fault in the file is named even where no provider is set up.
      const { source } = place.library.find(request.name);
      const caller = callerFor(conversation, model ?? chosenModel());
      const { runId } = await startWorkflow(request, caller, crew, place.library);
      const { label, progress } = ledger.runs.get(runId);
      warn(
        [
          `Running the ${source} workflow ${label} (${runId}) on ${modelName(progress.model)}.`,
          ...settingsUnder({}).ignored,
        ].join("\n"),
      );
      return runId;
    }

    try {
      const lastEvent = ledger.runs.lastEventId();
      return await follow(crew, await begin(), lastEvent, options);
    } finally {
      await crew.dispose();
    }
  });
}

async function follow(crew: Crew, runId: string, lastEvent: number, { json }: RunOptions): Promise<number> {
  const { ledger } = crew;
  let signalled: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => {
      // A second one does not wait. The run then reads as interrupted, and resumes all the same.
      if (signalled) process.exit(signalled);
      signalled = 128 + constants.signals[signal];
      orderStop(ledger, runId, `It was stopped by ${signal === "SIGINT" ? "Ctrl-C" : signal}.`);
    });
  }
  const endProgress = showProgress(ledger, runId, lastEvent);
  const caller = callerFor(ledger.runs.get(runId).conversation);
  await crew.wait(caller, { runIds: [runId], until: "all", deaf: true }).finally(endProgress);

  const run = ledger.runs.get(runId);
  if (json) sayJson(resultOf(ledger, run));
  else say(run.progress.text);
  warn(epilogueOf(run));
  if (run.status === "completed") return 0;
  return signalled ?? (run.status === "limit_reached" ? LIMIT_REACHED : 1);
}

function callerFor(conversation: string, model?: ParentModel): Caller {
  return { conversation, model, planMode: false, receipt: "", history: () => [] };
}

async function taskOf(words: readonly string[]): Promise<string | undefined> {
  const task = words.join(" ") === "-" ? await readAll(process.stdin) : words.join(" ");
  const fault = task.trim() && prompt.safeParse(task).error?.issues[0]?.message;
  if (fault) throw new Error(`The task cannot be used. ${fault}`);
  return task;
}

/** A dry run can check a workflow on a machine that could not run it. */
function modelForDryRun(choose: () => ParentModel): ParentModel | undefined {
  try {
    return choose();
  } catch (error) {
    return void warn(messageOf(error));
  }
}

/** What the user typed outranks their files and variables. */
function asTyped(settings: Settings, limits: Partial<Limits>, { provider, model }: RunOptions, paths: Paths): Settings {
  const { conversation, defaults } = settings;
  return {
    ...settings,
    approvals: settings.approvals ?? (isAutoApproveOff(paths) ? "ask" : "auto"),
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
