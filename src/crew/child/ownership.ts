import { isFolder } from "../../guard/paths.ts";
import type { Claim } from "../../ledger/claims.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { pathWithin } from "../../system/path-within.ts";
import type { Screening } from "./runner.ts";

const NAMED_FILES = 20;

/**
 * Keeps a child off the files that another running child has changed. Parents and their own children share. Only a
 * write that a call shows makes an owner: what merely changed while a command ran may be anyone's doing.
 */
export class Ownership {
  readonly #ledger: Ledger;
  readonly #runId: string;
  readonly #root: string;

  /** Only files under `root` are owned, so that scratch files and streams stay free. */
  constructor(ledger: Ledger, runId: string, root: string) {
    this.#ledger = ledger;
    this.#runId = runId;
    this.#root = root;
  }

  /** Why the call may not run, where it would change another's file. */
  objection({ writes, deletes }: Screening): string | undefined {
    const { claims, runs } = this.#ledger;
    const touched = [
      ...this.#files([...writes, ...deletes]).flatMap((path) => claims.on(path)),
      ...deletes.flatMap((path) => claims.below(path)),
    ];
    const foreign = new Map(touched.filter((claim) => this.#isForeign(claim)).map(({ path, runId }) => [path, runId]));
    if (foreign.size === 0) return undefined;
    const facts = [...foreign]
      .slice(0, NAMED_FILES)
      .map(
        ([path, runId]) =>
          `${path} belongs to the subagent ${runs.get(runId).label} (${runId}), which has changed it and is still running.`,
      );
    return `Refused: ${facts.join(" ")} Do the rest of your task, and report the change that ${foreign.size > 1 ? "these files need" : "this file needs"}.`;
  }

  /** Looks and claims in one step, so that of two simultaneous edits only one runs. */
  claim(screening: Screening): string | undefined {
    const paths = [...screening.writes, ...screening.deletes];
    if (paths.length === 0) return undefined;
    const take = () => void this.#ledger.claims.add(this.#runId, this.#files(paths));
    return this.#ledger.transaction(() => this.objection(screening) ?? take());
  }

  #files(paths: readonly string[]): string[] {
    return paths.filter((path) => pathWithin(this.#root, path) && !isFolder(path));
  }

  #isForeign({ runId }: Claim): boolean {
    const descends = (id: string, from: string) => this.#ledger.runs.lineage(id).some((run) => run.id === from);
    return !descends(runId, this.#runId) && !descends(this.#runId, runId);
  }
}
