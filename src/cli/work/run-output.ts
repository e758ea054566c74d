import type { planWorkflow } from "../../app/launcher.ts";
import type { RunSummary } from "../../app/reading/summary.ts";
import { canChangeThings } from "../../catalog/access.ts";
import { hasLeftovers } from "../../crew/child/background.ts";
import { limitsOf } from "../../crew/limits/budget.ts";
import { modelName } from "../../crew/models/choice.ts";
import type { Step } from "../../ledger/plan.ts";
import type { Run } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import { counted, duration, spending } from "../../text/figures.ts";
import { describeChanges } from "../../view/changes.ts";
import { describeNextStep } from "../../view/next-step.ts";
import { Graph } from "../../workflow/definition/graph.ts";
import { kindOf } from "../../workflow/definition/kinds.ts";
import { pilotOf } from "../../workflow/definition/pilot.ts";

/** What `--dry-run --json` prints. */
export function dryRunOf(settled: Awaited<ReturnType<typeof planWorkflow>>) {
  const { workflow, spec, plan, launches, tries, notes, settings } = settled;
  const graph = new Graph(plan.steps);
  const { maxCost, maxTokens } = limitsOf(spec, settings);
  const steps = graph.order.map((name) => {
    const step = plan.steps[name] as Step;
    const { task, run, approve, continueOnError, foreach, check, loop } = step;
    const launch = launches.get(name);
    return {
      name,
      kind: kindOf(step),
      needs: graph.waitsFor(name),
      if: step.if,
      continueOnError,
      run,
      approve,
      preset: launch?.spec.preset,
      model: launch && modelName(launch.model),
      effort: launch?.spec.effort,
      readOnly: launch && !canChangeThings(launch.spec.access),
      isolation: launch?.isolate ? "worktree" : "none",
      onWorkers: (launch?.isolate && spec.onWorkers) || undefined,
      foreach,
      pilot: pilotOf(step),
      attempts: step.attempts,
      attemptModels: step.attemptModels && tries.get(name)?.map(({ model }) => modelName(model)),
      check,
      loop,
      limits: launch?.spec.limits,
      task: launch && task,
    };
  });
  return {
    workflow: plan.name,
    source: workflow.source,
    path: plan.path,
    input: plan.input,
    inputs: plan.inputs,
    branch: spec.branch,
    change: plan.change?.description,
    checks: spec.verify?.checks,
    maxCost,
    maxTokens,
    steps,
    notes,
  };
}

export function describeDryRun(planned: ReturnType<typeof dryRunOf>): string {
  const { workflow, source, path, maxCost, steps, notes, branch } = planned;
  const lines = steps.flatMap((step) => {
    const { name, needs, preset, model, effort, readOnly, isolation, foreach, check, loop, pilot, attempts = 1 } = step;
    const facts = [
      needs.length > 0 && `after ${needs.join(", ")}`,
      step.if && `only if ${oneLine(step.if, 200)}`,
      foreach && `for each of ${typeof foreach === "string" ? foreach : `${counted(foreach.length, "item")}`}`,
      pilot && `a pilot of ${counted(pilot.items, "item")} goes first, where there are more than ${pilot.above}`,
      attempts > 1 &&
        `${attempts} attempts${step.attemptModels ? ` on ${step.attemptModels.join(", ")}` : ""}, of which the best is kept`,
      isolation === "worktree" && `in a worktree${step.onWorkers ? ", on the workers" : ""}`,
      check && `checked by: ${oneLine(check.run, 200)}`,
      loop && step.approve && `a denial with a comment goes back to ${loop.to}`,
      loop &&
        !step.approve &&
        `sends ${loop.severity} findings back to ${loop.to}, up to ${counted(loop.rounds, "time")}`,
      step.continueOnError && "the run goes on if it fails",
    ];
    const doer = {
      agent: `${preset} on ${model}${effort ? `, effort ${effort}` : ""}${readOnly ? ", read-only" : ""}`,
      run: `runs ${step.run?.replaceAll("\n", "\n        ")}`,
      approve: `waits for your approval: ${oneLine(step.approve ?? "", 200)}`,
    };
    return [`  ${name}: ${doer[step.kind]}`, ...facts.flatMap((fact) => (fact ? `      ${fact}` : []))];
  });
  for (const [name, value] of Object.entries(planned.inputs ?? {}))
    lines.push(`Input ${name}: ${oneLine(value, 200) || "(empty)"}`);
  if (planned.change) lines.push(`It covers ${planned.change}.`);
  if (planned.checks?.length === 0) lines.push("No check will run, so the work will be unverified.");
  for (const check of planned.checks ?? []) lines.push(`Check (${check.source}): ${oneLine(check.command, 200)}`);
  if (branch)
    lines.push(
      `It works in a worktree from ${branch.base.slice(0, 12)}, and commits on the new branch ${branch.name}.`,
    );
  return [`${workflow} (${source}: ${path}), up to $${maxCost}`, ...lines, ...notes, "Nothing was run."].join("\n");
}

/** The last words of a run, for standard error. */
export function epilogueOf(run: Run, unmerged: readonly string[], summary: RunSummary): string {
  const { id, label, usage, progress } = run;
  const { notes, filesChanged } = progress;
  const { next, elapsedMs } = summary;
  const files = filesChanged.length > 0 ? `, ${counted(filesChanged.length, "file")} changed` : "";
  return [
    ...notes.slice(-10),
    next?.cause,
    `${label}: ${summary.endedBy ?? run.status} in ${duration(elapsedMs)}, ${spending(usage)}${files}.`,
    ...describeChanges(run, unmerged),
    ...(progress.branch?.commands
      ? [
          `${progress.publications?.length ? "" : "Nothing was pushed. "}To push the branch and open a pull request:`,
          ...progress.branch.commands.map((line) => `  ${line}`),
        ]
      : []),
    next && describeNextStep(next),
    hasLeftovers(run) && `To end what it left running: crew stop ${id}`,
  ]
    .filter(Boolean)
    .join("\n");
}
