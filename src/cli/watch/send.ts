import type { Paths } from "../../cline/files/paths.ts";
import { isActiveRun } from "../../crew/find-run.ts";
import { askedLimits } from "../../crew/limits/budget.ts";
import { plain } from "../../text/plain.ts";
import { describeChanges } from "../../view/changes.ts";
import { describeSent } from "../../view/outcomes.ts";
import { describeResult } from "../../view/result.ts";
import { headlineOf } from "../../view/run-log.ts";
import { follow } from "../follow.ts";
import { printGoesOn } from "../outcome.ts";
import { readWords, say } from "../terminal.ts";
import { withRuns } from "../with-runs.ts";

type SendOptions = Partial<Record<"budget" | "maxTokens" | "maxRequests" | "timeout", number>> & { detach?: boolean };

export async function sendCommand(
  paths: Paths,
  name: string,
  words: readonly string[],
  options: SendOptions,
): Promise<void> {
  const { budget: maxCost, maxTokens, maxRequests: maxIterations, timeout: timeoutSeconds, detach } = options;
  const limits = askedLimits({ maxCost, maxTokens, maxIterations, timeoutSeconds });
  const text = await readWords(words);
  await withRuns(paths, async (runs) => {
    const news = runs.follow("now");
    const sent = await runs.send(name, text, { limits, detach });
    if (sent.outcome !== "continued") return say(describeSent(sent, `${sent.run.label} (${sent.run.id})`));
    if (detach) return printGoesOn(runs, runs.get(sent.run.id));
    const run = await follow(runs, sent.run.id, news);
    if (isActiveRun(run)) return printGoesOn(runs, run);
    console.log(plain(describeResult(run)));
    console.error(
      plain([headlineOf(runs.summary(run)), ...describeChanges(run, runs.unmergedBelow(run.id))].join("\n")),
    );
  });
}
