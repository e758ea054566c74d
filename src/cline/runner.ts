import type { CoreSessionEvent } from "@cline/core";
import type { Runner, Supervisor, Turn, TurnEnd } from "../crew/runner.ts";
import type { Model } from "../ledger/run.ts";
import { messageOf } from "../text/errors.ts";
import { type Backend, connect, type Sdk } from "./backend.ts";
import { OrphanWatch } from "./orphan-watch.ts";
import { runSession } from "./session.ts";
import { SessionHooks } from "./session-hooks.ts";
import { ShellChanges } from "./shell-changes.ts";
import { UserExtensions } from "./user-extensions.ts";

export interface RunnerOptions {
  /** Imports `@cline/core`. It is not called until a child needs it. */
  loadSdk(): Promise<Sdk>;
  /** The value of `CHILD_MARK` in this worker's environment. */
  mark: string;
  /** A folder that exists. Nothing is written there. */
  scratchDir: string;
  /** Our skill folders, for Cline's own `skills` tool to offer as well. */
  skillFolders: string[];
}

/** Runs children as `ClineCore` sessions. */
export class ClineRunner implements Runner {
  readonly #options: RunnerOptions;
  readonly #backends = new Map<string, Promise<Backend & { sdk: Sdk }>>();
  readonly #supervisors = new Map<string, Supervisor>();
  readonly #prices = new Map<string, Promise<boolean>>();
  readonly #shell = new ShellChanges();
  readonly #orphans: OrphanWatch;
  readonly #extensions: UserExtensions;

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#orphans = new OrphanWatch(options.mark);
    this.#extensions = new UserExtensions(options.skillFolders);
  }

  async run(turn: Turn, supervisor: Supervisor): Promise<TurnEnd> {
    const key = JSON.stringify([turn.backend, turn.remote]);
    const connecting = this.#backends.get(key) ?? this.#connect(turn);
    this.#backends.set(key, connecting);
    // A start that failed is forgotten, so that the next child tries again.
    connecting.catch(() => this.#backends.get(key) === connecting && this.#backends.delete(key));
    this.#supervisors.set(turn.runId, supervisor);
    try {
      const { sdk, ...backend } = await connecting;
      const watcher = new SessionHooks(turn, supervisor, await this.#isPriced(sdk, turn.model), {
        shell: turn.backend === "remote" ? undefined : this.#shell,
        orphans: backend.isLocal ? this.#orphans : undefined,
      });
      return await this.#extensions.use(sdk, turn.workspace, (extensions) =>
        runSession(turn, supervisor, { ...backend, extensions, watcher }),
      );
    } catch (error) {
      const { token } = turn.remote;
      throw token ? new Error(messageOf(error).replaceAll(token, "[token]")) : error;
    } finally {
      this.#supervisors.delete(turn.runId);
    }
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.#backends.values()].map(async (backend) => (await backend).core.dispose()));
  }

  async #connect(turn: Turn): Promise<Backend & { sdk: Sdk }> {
    const sdk = await this.#options.loadSdk().catch((error) => {
      throw new Error(`Cline's SDK did not load: ${messageOf(error)}`);
    });
    const backend = await connect(sdk, turn, this.#options.scratchDir);
    backend.core.subscribe((event) => this.#onEvent(event));
    return { sdk, ...backend };
  }

  #onEvent({ type, payload }: CoreSessionEvent): void {
    if (type !== "agent_event" || payload.event.type !== "content_start") return;
    const { contentType, text } = payload.event;
    if (contentType === "text" && text) this.#supervisors.get(payload.sessionId)?.streamed(text);
  }

  /** Cline reports a cost of 0 both for a free model and for one that it has no price for. */
  #isPriced(sdk: Sdk, { providerId, modelId }: Model): Promise<boolean> {
    const key = JSON.stringify([providerId, modelId]);
    const isPriced =
      this.#prices.get(key) ??
      sdk.Llms.getModelsForProvider(providerId).then(
        (models) => models[modelId]?.pricing?.input !== undefined,
        () => false,
      );
    this.#prices.set(key, isPriced);
    return isPriced;
  }
}
