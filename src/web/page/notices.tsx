import { useState } from "preact/hooks";
import type { BoardRun, NextStep } from "../../app/board/shapes.ts";
import { describeVerification, type Verification } from "../../verify/verification.ts";
import { statusOf, VERDICTS } from "./format.ts";
import { Fold, LongText } from "./parts.tsx";
import type { RunActions } from "./run-actions.ts";

const RAISED = {
  maxCost: "Budget in $",
  maxTokens: "Most tokens",
  maxIterations: "Most requests",
  timeoutSeconds: "Most seconds",
};

interface Props {
  run: BoardRun;
  notes?: string[];
  /** Absent where it cannot be resumed from here. */
  actions?: RunActions;
}

/** How the run ended, how to go on, and what the checks say. */
export function Notices({ run, notes = [], actions }: Props) {
  const { next, verification } = run;
  return (
    <div class="notices">
      {next && <Ending key={next.command} next={next} run={run} actions={actions} />}
      {verification && <Verdict verification={verification} isUndone={run.undone} />}
      {notes.map((note) => (
        <p key={note} class="notice">
          {note}
        </p>
      ))}
    </div>
  );
}

function Ending({ next, run, actions }: { next: NextStep; run: BoardRun; actions?: RunActions }) {
  const { cause, advice, command, raise } = next;
  const [amount, setAmount] = useState(String(raise?.to));
  const [headline, ...rest] = cause.trim().split("\n");
  function resume(event: Event) {
    event.preventDefault();
    if (!actions?.isBusy) actions?.take({ action: "resume", limits: raise && { [raise.limit]: Number(amount) } });
  }
  return (
    <section class="notice ending" aria-label="How it ended">
      <p class={statusOf(run) === "failed" ? "problem" : undefined}>{headline}</p>
      {rest.length > 0 && <LongText class="code" text={rest.join("\n")} />}
      {advice && <p>{advice}</p>}
      {actions && (
        <form class="buttons" onSubmit={resume}>
          <button type="submit" class="primary" aria-disabled={actions.isBusy}>
            {next.runId === run.id ? "Resume" : "Resume its workflow"}
          </button>
          {raise && (
            <label>
              {RAISED[raise.limit]}{" "}
              <input
                type="number"
                required
                min={0}
                step={raise.limit === "maxCost" ? "any" : 1}
                value={amount}
                onInput={({ currentTarget }) => setAmount(currentTarget.value)}
              />
            </label>
          )}
        </form>
      )}
      <p class="facts">
        {actions ? "Or in a terminal:" : "To go on:"} <code>{command}</code>
      </p>
    </section>
  );
}

function Verdict({ verification, isUndone }: { verification: Verification; isUndone?: boolean }) {
  const { verdict, reason, checks } = verification;
  const details = describeVerification({ ...verification, reason: undefined })
    .split("\n")
    .slice(1);
  return (
    <section class="notice" aria-label="Verification">
      <p>
        <b data-verdict={verdict}>Verification: {VERDICTS[verdict]}.</b> {reason}
      </p>
      {isUndone && <p>That was before its changes were undone.</p>}
      {details.length > 0 && <p class="facts">{details.map((line) => line.trim()).join("\n")}</p>}
      {checks.map(
        ({ command, output }) =>
          output && (
            <Fold key={command} name="Output" subject={command}>
              <LongText class="code" text={output} />
            </Fold>
          ),
      )}
    </section>
  );
}
