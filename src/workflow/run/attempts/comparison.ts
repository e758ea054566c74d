import type { Crew } from "../../../crew/crew.ts";
import { modelName } from "../../../crew/models/choice.ts";
import { worktreeOf } from "../../../crew/worktrees/run-worktree.ts";
import type { Ranking, Standing } from "../../../ledger/attempts.ts";
import type { Run } from "../../../ledger/run.ts";
import type { Settings } from "../../../settings/schema.ts";
import { oneLine } from "../../../text/clip.ts";
import { type CrossResult, crossTest, testsItsChange } from "../../../verify/cross-tests.ts";
import { verify } from "../../../verify/verdict.ts";
import { describeVerification } from "../../../verify/verification.ts";
import { summarise, type WorktreeChanges } from "../../../worktree/changes.ts";
import type { Edit } from "../../../worktree/combine.ts";
import { hasFailedCheck } from "../results.ts";
import { rank } from "./ranking.ts";
import type { Tied } from "./tie-review.ts";
import { runnersOf } from "./try-checks.ts";

const WORST_FIRST = ["failed", "private", "passed"];

/** A try that has ended. `failure` says why it did not complete, and without `run` it could not even begin. */
export interface Try {
  number: number;
  run?: Run;
  failure?: string;
}

export interface ComparisonParts {
  crew: Crew;
  settings: Settings;
  signal: AbortSignal;
  /** All that the tries were told. */
  task: string;
  review(tied: Tied[], results: CrossResult[]): Promise<{ best?: number; remark?: string }>;
}

export const isMerged = (run?: Run) => run?.progress.worktree?.state === "merged";

interface Entry extends Try {
  changes: WorktreeChanges;
  /** Present where it completed with changes. */
  edit?: Edit;
}

/** Ranks tries by what git and the checks show. `changes` are in the order of the tries. */
export async function compare(
  tries: Try[],
  { crew, settings, signal, task, review }: ComparisonParts,
): Promise<{ ranking: Ranking; changes: WorktreeChanges[] }> {
  const worktree = ({ run }: Try) => run && worktreeOf(crew.ledger, run.id, crew.project.env);
  const entries: Entry[] = [];
  for (const it of tries) {
    // What a failed try has left may not be readable, and must not fail the step.
    const read = worktree(it)?.changes();
    const changes = (await (it.failure ? read?.catch(() => undefined) : read)) ?? summarise([]);
    const hasWork = !it.failure && changes.files.length > 0;
    entries.push({ ...it, changes, edit: hasWork ? (await worktree(it)?.trees())?.edit : undefined });
  }
  const entryOf = (standing: Standing) => entries[standing.try - 1] as Entry;
  const withWork = entries.filter(({ edit }) => edit);
  const checked = withWork.find(({ run }) => run?.progress.verification?.checks.some(({ passed }) => passed));
  const sample = (checked ?? withWork[0])?.run;
  const { ofProject, ofStep } = sample ? await runnersOf(crew, settings, sample, signal) : {};
  const runners = [ofProject, ofStep].filter((runner) => runner !== undefined);

  const standings: Standing[] = [];
  for (const entry of entries) {
    const standing = standingOf(entry);
    // A step's own check has not been run with the original tests.
    if (entry.edit && ofStep && !ofProject) {
      const checks = ofStep.setting.commands.map((command) => ({ command, source: "flag" as const }));
      const change = { start: entry.edit.before, tree: entry.edit.after, since: Date.now() };
      const { verdict } = await verify(ofStep, checks, change);
      // It has passed in the try's own worktree, which may have ignored files that a scratch one lacks.
      standing.checks = verdict === "failed" ? "unverified" : verdict;
    }
    standings.push(standing);
  }

  const ranking = await rank(
    standings,
    {
      async crossTest(leaders) {
        const edits = leaders.flatMap((it) => entryOf(it).edit ?? []);
        const numberOf = (index: number) => leaders[index]?.try ?? 0;
        const all: CrossResult[] = [];
        for (const runner of edits.length === leaders.length ? runners : [])
          all.push(...(await crossTest(runner, edits, task)));
        all.sort((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome));
        return [...Map.groupBy(all, ({ tests, code }) => `${tests} ${code}`).values()]
          .flatMap((pair) => pair.slice(0, 1))
          .map((it) => ({ ...it, tests: numberOf(it.tests), code: numberOf(it.code) }))
          .sort((a, b) => a.tests - b.tests);
      },
      async testsItsChange(standing) {
        const { edit } = entryOf(standing);
        for (const runner of runners) if (edit && (await testsItsChange(runner, edit))) return true;
        return false;
      },
      async review(leaders, results) {
        const tied: Tied[] = [];
        for (const entry of leaders.map(entryOf)) {
          const { text = "", verification } = entry.run?.progress ?? {};
          const patch = (await worktree(entry)?.diff()) ?? "";
          tied.push({
            number: entry.number,
            reply: text,
            patch,
            verification: verification && describeVerification(verification),
          });
        }
        const isAlike = new Set(tied.map(({ patch, reply }) => patch || reply)).size === 1;
        return isAlike ? { remark: "The best tries are the same." } : review(tied, results);
      },
    },
    tries.find(({ run }) => isMerged(run))?.number,
  );
  return { ranking, changes: entries.map(({ changes }) => changes) };
}

function standingOf({ number, run, failure, changes: { files } }: Entry): Standing {
  const verdict = run?.progress.verification?.verdict;
  const total = (count: "added" | "removed") => files.reduce((sum, file) => sum + file[count], 0);
  return {
    try: number,
    sessionId: run?.id,
    model: run ? modelName(run.progress.model) : "",
    checks: failure
      ? verdict === "failed" || hasFailedCheck(run)
        ? "failed"
        : "unfinished"
      : (verdict ?? "unverified"),
    reason: failure && oneLine(failure.split("\n")[0] ?? "", 200),
    files: files.length,
    added: total("added"),
    removed: total("removed"),
    passes: [],
    fails: [],
  };
}
