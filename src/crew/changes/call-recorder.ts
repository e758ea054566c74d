import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { EDIT_TOOLS } from "../../catalog/access.ts";
import { within } from "../../system/deadline.ts";
import type { Environment } from "../../system/environment.ts";
import { messageOf } from "../../system/errors.ts";
import { WaitGivenUp } from "../../system/lock-waits.ts";
import { pathWithin } from "../../system/path-within.ts";
import { Checkout } from "../../worktree/checkout.ts";
import { finishPending } from "../../worktree/journal.ts";
import { decodeName, encodeName } from "../../worktree/names.ts";
import { closeLeftSpans, closeSpan, HEARTBEAT_MS, heartbeat, openSpan } from "../../worktree/record/open-spans.ts";
import { RecordStore } from "../../worktree/record/record-store.ts";
import type { RunRecorder } from "../child/run-recorder.ts";
import type { ChildTool, Screening } from "../child/runner.ts";

const PATIENCE_MS = 10_000;

type Close = () => Promise<void>;

/** Records the checkout before and after each call of one child that can write. Until the first, it runs no git. */
export class CallRecorder {
  readonly #runId: string;
  readonly #cwd?: string;
  readonly #env: Environment;
  readonly #recorder: RunRecorder;
  readonly #since = Date.now();
  readonly #ownTools = new Set<string>();
  readonly #open: Promise<Close>[] = [];
  readonly #working: Promise<unknown>[] = [];
  /** The paths that the allowed calls of the crew's own tools are seen to change. */
  #expected: string[] = [];
  #store?: Promise<RecordStore | undefined>;

  /** Without `cwd` it records nothing, as for a child whose worktree is its record. */
  constructor(runId: string, cwd: string | undefined, env: Environment, recorder: RunRecorder) {
    this.#runId = runId;
    this.#cwd = cwd;
    this.#env = env;
    this.#recorder = recorder;
  }

  /** The crew's own tools are recorded for just as long as they work. */
  around(tools: ChildTool[]): ChildTool[] {
    return tools.map((tool) => {
      if (!tool.needsScreening) return tool;
      this.#ownTools.add(tool.name);
      return { ...tool, execute: (...call) => this.during(() => tool.execute(...call)) };
    });
  }

  during<T>(work: () => Promise<T>): Promise<T> {
    const working = this.#begin(this.#expected, false).then((close) => work().finally(close));
    this.#working.push(working.catch(() => {}));
    return working;
  }

  /** Any other tool is recorded until `callsEnded`. */
  async allowed(tool: string, { writes, deletes }: Screening): Promise<void> {
    const paths = [...writes, ...deletes];
    if (this.#ownTools.has(tool)) return void this.#expected.push(...paths);
    const opening = this.#begin(paths, EDIT_TOOLS.includes(tool));
    this.#open.push(opening);
    await opening;
  }

  async callsEnded(): Promise<void> {
    this.#expected = [];
    // A turn that is cut short can end before its command has died.
    if (this.#working.length > 0) await within(PATIENCE_MS, Promise.all(this.#working.splice(0))).catch(() => {});
    for (const opening of this.#open.splice(0)) await (await opening)();
  }

  /** A fault of the record never stops the work. The result says that there was one. */
  async #begin(paths: string[], isExact: boolean): Promise<Close> {
    const fail = (error: unknown) => {
      // The run is stopping, so the call does not begin, and a span that it leaves open is closed by the next reader.
      if (error instanceof WaitGivenUp) return;
      this.#recorder.note(`Some of its changes could not be recorded, and cannot be undone: ${messageOf(error)}`);
    };
    try {
      this.#store ??= this.#findStore();
      const store = await this.#store;
      if (!store) return async () => {};
      const { checkout, root } = store;
      const named = paths
        .flatMap((path) => pathWithin(root, path) || [])
        .map((it) => encodeName(it.replaceAll(sep, "/")));
      const token = await checkout.hold(async () => {
        await finishPending(checkout);
        return openSpan(store, this.#runId, { named, isExact, since: this.#since });
      });
      const timer = setInterval(heartbeat, HEARTBEAT_MS, store, token).unref();
      return () =>
        checkout
          .hold(() => closeSpan(store, token))
          .then((names) => this.#recorder.filesChanged(names.map((name) => join(root, decodeName(name)))))
          .catch(fail)
          .finally(() => clearInterval(timer));
    } catch (error) {
      fail(error);
      return async () => {};
    }
  }

  async #findStore(): Promise<RecordStore | undefined> {
    if (!this.#cwd || !isInRepository(this.#cwd)) return undefined;
    const store = new RecordStore(await Checkout.around(this.#cwd, this.#env));
    this.#recorder.save({ changes: {} });
    await store.checkout.hold(() => closeLeftSpans(store, [this.#runId]));
    return store;
  }
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
