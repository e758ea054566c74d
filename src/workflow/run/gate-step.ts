import { randomCode } from "../../crew/run-id.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Gate } from "../../ledger/workflows.ts";
import { clip, oneLine, printable } from "../../text/clip.ts";
import { fill } from "../definition/template.ts";
import { paragraphs, tagged } from "./assignment.ts";
import { type JobControl, JobPaused, type JobRequest, type JobResult, type StepExecutor } from "./step-executor.ts";
import type { UserRequests } from "./user-requests.ts";

const SHOWN_CHARS = 30_000;

/** Puts an `approve` step's question to the user. The answer is kept in the job, so a kill does not lose it. */
export class GateStep implements StepExecutor {
  readonly #ledger: Ledger;
  readonly #requests: UserRequests;

  constructor(ledger: Ledger, requests: UserRequests) {
    this.#ledger = ledger;
    this.#requests = requests;
  }

  async execute(job: JobRequest, { heartbeat }: JobControl): Promise<JobResult> {
    const { runId, step, round, position, definition } = job;
    const question = fill(definition.approve ?? "", job.values);
    const text = paragraphs(question, ...this.#additions(runId), ...resultsShownBy(job));
    const saved = () => this.#ledger.workflows.jobs(runId, step, round, position)[0]?.gate;
    // An answer holds only for the very text that the user saw.
    const isSame = saved()?.text === text && !job.hasFailedBefore;
    const gate: Gate = (isSame && saved()) || { id: randomCode(4), text };
    gate.sendsBackTo = definition.loop?.to;
    heartbeat({ gate });
    if (!gate.answer && !this.#requests.canBeAnswered) throw new JobPaused(howToAnswer(runId, step, gate));
    const request = { id: gate.id, text, gate: { step, sendsBackTo: gate.sendsBackTo } };
    while (!saved()?.answer) await this.#requests.waitAtGate(request);

    const { verdict, comment } = saved()?.answer ?? {};
    if (verdict === "approve") return { text: `The user approved: ${question}`, filesChanged: [] };
    const denial = comment ? `The user denied it: ${comment}` : "The user denied it.";
    if (!comment || !definition.loop) throw new Error(denial);
    const feedback = paragraphs(
      "[crew] The user has read your work, and does not approve it yet. Revise it as they ask, then give your whole final reply again.",
      tagged("user_message", comment),
    );
    return { text: denial, objection: { feedback, cause: `After your comment: ${comment}` }, filesChanged: [] };
  }

  /** A model can add to the task too, so the user sees what the work is now for. */
  #additions(runId: string): string[] {
    const { followUps = [] } = this.#ledger.workflows.plan(runId);
    return followUps.map(({ text }) => `Added to the task: ${clip(text, SHOWN_CHARS)}`);
  }
}

function resultsShownBy({ definition, values }: JobRequest): string[] {
  return [...new Set(definition.needs)].map((name) => {
    const { text = "", status = "done" } = values.steps[name] ?? {};
    const rest = text.length > SHOWN_CHARS ? `\n(Cut here. It has ${text.length} characters in all.)` : "";
    return `## ${name}${status === "failed" ? " (failed)" : ""}\n${clip(text, SHOWN_CHARS)}${rest}`;
  });
}

/** A run's reason, once the user has done what it asks. */
export function withGatesAnswered(reason: string, isOpen: (gateId: string) => boolean): string {
  const asking =
    /waits for your approval, and there is no terminal.*\nAnswer with crew approve (\w+) .*\nWith --detach.*/g;
  return reason.replace(asking, (words, id) => (isOpen(id) ? words : "has your answer, which a resume takes up."));
}

function howToAnswer(runId: string, step: string, { id, text, sendsBackTo }: Gate): string {
  const comment = sendsBackTo ? ` "what to change"` : "";
  return [
    `${step} waits for your approval, and there is no terminal to ask in: ${printable(oneLine(text.split("\n")[0] ?? "", 200))}`,
    `Answer with crew approve ${id} or crew deny ${id}${comment}, then go on with crew run --resume ${runId}.`,
    "With --detach, a run waits for the answer.",
  ].join("\n");
}
