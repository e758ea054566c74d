import { homedir } from "node:os";
import { patchOfRun } from "../../crew/changes/run-changes.ts";
import { isSecret } from "../../guard/secrets.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Plan, Step } from "../../ledger/plan.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";
import { counted } from "../../text/figures.ts";
import { describeVerification } from "../../verify/verification.ts";
import { Graph } from "../definition/graph.ts";
import { paragraphs, tagged } from "./assignment.ts";
import { contributorsTo, roundsOf } from "./results.ts";

const DIFF_CHARS = 40_000;
/** A smaller share of the room would show little but a file's name. */
const LEAST_FILE_CHARS = 400;
const FINDINGS_CHARS = 20_000;

/** What the crew itself has seen, for a step that reviews: the run's changes, the checks, and the earlier findings. */
export async function reviewBrief(ledger: Ledger, runId: string, plan: Plan, reviewer: string, env: Environment) {
  const diff = await patchOfRun(ledger, runId, env).then(
    (patch) =>
      patch &&
      paragraphs(
        "This is all that the run has changed. Anything else that git shows as changed is not its doing.",
        tagged("run_diff", shortened(patch)),
      ),
    (error) => `The run's diff could not be read: ${clip(messageOf(error), 300)}`,
  );
  const graph = new Graph(plan.steps);
  const checks = graph.order
    .filter((name) => name !== reviewer && graph.reviewerOf(name) === reviewer)
    .flatMap((name) => plan.steps[name]?.check?.run ?? [])
    .map((command) => `passed: ${command}`);
  const judged = contributorsTo(ledger, runId).flatMap(({ progress }) => progress.verification ?? []);
  checks.push(
    ...new Set(
      judged
        .filter(({ checks }) => checks.length > 0)
        .slice(-10)
        .map(describeVerification),
    ),
  );
  const earlier = roundsOf(ledger, runId, reviewer, plan.steps[reviewer] as Step).filter(({ isDone }) => isDone);
  const findings = earlier.map(
    ({ text }, index) => `Review ${index + 1}:\n${clip(text, FINDINGS_CHARS / earlier.length)}`,
  );
  return paragraphs(
    diff || "The crew has recorded no change to the files of a git repository in this run.",
    checks.length > 0 && paragraphs("The crew ran these checks itself.", tagged("checks", checks.join("\n"))),
    earlier.length > 0 &&
      paragraphs(
        "You have reviewed this work before. Report an earlier finding again only if it is neither fixed nor refuted.",
        tagged("earlier_findings", findings.join("\n\n")),
      ),
  );
}

/** The files share the room, so that one generated file cannot crowd out the rest. */
export function shortened(patch: string, room = DIFF_CHARS): string {
  const all = patch.split(/^(?=diff --git )/m);
  const files = (patch.length <= room ? all : all.slice(0, room / LEAST_FILE_CHARS)).map((text) => ({
    text: withoutSecret(text),
  }));
  let left = room;
  for (const [served, file] of files.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const share = Math.floor(left / (files.length - served));
    left -= Math.min(share, file.text.length);
    if (file.text.length > share) file.text = `${clip(file.text, share)}\n(Cut here. Read the file for the rest.)\n`;
  }
  const rest = all.slice(files.length).map((text) => pathOf(text));
  const more =
    rest.length > 0 ? `(Not shown, ${counted(rest.length, "file")}: ${clip(rest.join(", "), room / 4)})` : "";
  return `${files.map(({ text }) => text).join("")}${more}`.trimEnd();
}

const pathOf = (diff: string) => /^diff --git .* "?b\/(.*?)"?$/m.exec(diff)?.[1] ?? "";

/** The guard keeps a reviewer from reading such a file, and its diff would show the lines around a change. */
function withoutSecret(diff: string): string {
  if (!isSecret(`/${pathOf(diff)}`, homedir())) return diff;
  return `${diff.slice(0, diff.indexOf("\n"))}\n(Not shown, because it may hold a secret.)\n`;
}
