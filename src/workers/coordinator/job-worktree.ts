import { briefing } from "../../crew/child/briefing.ts";
import type { RunRecorder } from "../../crew/child/run-recorder.ts";
import type { Project } from "../../crew/project.ts";
import { requireWorktree } from "../../crew/worktrees/merging.ts";
import { RunWorktree } from "../../crew/worktrees/run-worktree.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Run } from "../../ledger/run.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Edit } from "../../worktree/combine.ts";
import type { Worktree } from "../../worktree/worktree.ts";

/** Where the work of a subagent on a worker is kept here. Its folder is made when work first comes back. */
export class JobWorktree {
  readonly #worktree: Worktree;
  readonly #ofRun: RunWorktree;
  readonly #recorder: RunRecorder;
  readonly #workspace: string;
  readonly #open: () => Promise<void>;

  constructor(run: Run, recorder: RunRecorder, settings: Settings, home: { ledger: Ledger; project: Project }) {
    const { ledger, project } = home;
    this.#worktree = requireWorktree(ledger, run.id, project.env);
    this.#ofRun = new RunWorktree(this.#worktree, ledger.runs.spec(run.id), recorder, project, async () => {});
    this.#recorder = recorder;
    this.#workspace = run.workspace;
    // Nothing runs in it, so it is not prepared, and there is nothing to abort.
    this.#open = () =>
      this.#ofRun.open({ ...settings.worktrees, prepare: undefined }, new AbortController().signal, (remains) =>
        ledger.orders.give(run.id, "message", briefing.worktreeLost(remains)),
      );
  }

  async work(): Promise<Edit> {
    if (this.#ofRun.isLost) await this.#open();
    return this.#worktree.work();
  }

  async takeIn(edit: Edit): Promise<void> {
    await this.#open();
    await this.#worktree.apply(edit);
  }

  /** Takes stock of the work. With none, the folder and the starting point go. */
  async close(): Promise<void> {
    this.#recorder.save(await this.#ofRun.close(this.#workspace, true));
  }
}
