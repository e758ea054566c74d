import type { ClineCore, CoreSessionEvent } from "@cline/core";
import type { Supervisor, Turn, TurnEnd } from "../../crew/child/runner.ts";
import type { ProviderModels } from "../../crew/models/catalog.ts";
import { randomCode } from "../../crew/run-id.ts";
import type { Model } from "../../ledger/run.ts";
import { messageOf } from "../../system/errors.ts";
import { ModelWindows } from "../files/model-window.ts";
import { type Listing, Meter } from "../provider/meter.ts";
import { PromptCache } from "../provider/prompt-cache.ts";
import { ServerQueues } from "../provider/server-queues.ts";
import { connectToHub, isLocal, type Sdk, startLocal } from "./backend.ts";
import { ChildContext } from "./child-context.ts";
import { type Credentials, editorAccess } from "./editor-access.ts";
import { modelsInCatalog } from "./sdk-catalog.ts";
import { runSession } from "./session.ts";
import { SessionHooks } from "./session-hooks.ts";
import type { ThreadOptions } from "./thread-protocol.ts";
import { UserExtensions } from "./user-extensions.ts";

/** Runs turns as `ClineCore` sessions, and keeps what they share. */
export class SessionPool {
  readonly #sdk: Sdk;
  readonly #options: ThreadOptions;
  readonly #windows: ModelWindows;
  readonly #servers: ServerQueues;
  readonly #cache = new PromptCache();
  readonly #supervisors = new Map<string, Supervisor>();
  readonly #catalogs = new Map<string, Promise<ProviderModels | undefined>>();
  readonly #extensions: UserExtensions;
  #local?: Promise<ClineCore>;

  constructor(sdk: Sdk, options: ThreadOptions) {
    const { providersFile, learnedWindowsFile } = options;
    this.#sdk = sdk;
    this.#options = options;
    this.#windows = new ModelWindows(providersFile, learnedWindowsFile);
    this.#servers = new ServerQueues(providersFile);
    this.#extensions = new UserExtensions(sdk);
  }

  async warmUp(): Promise<void> {
    await this.#localCore();
  }

  async run(turn: Turn, supervisor: Supervisor): Promise<TurnEnd> {
    const credentials = await editorAccess(this.#sdk, turn, this.#options);
    const listing = await this.#listingOf(turn.model);
    const context = new ChildContext(turn, this.#windows, listing, this.#options.providersFile);
    await context.refresh();
    const watched = { ...turn, signal: AbortSignal.any([turn.signal, context.overflowed]) };
    const end = await this.#servers.use(watched, supervisor, (queued) =>
      this.#run(watched, queued, context, credentials),
    );
    // A hub shows no HTTP traffic, only the error with which its session ended.
    if (end.kind === "failed" && !isLocal(turn)) await context.learnFrom(end.cause);
    return context.overflowed.aborted && end.kind !== "replied" ? { kind: "overflowed" } : end;
  }

  async #run(turn: Turn, supervisor: Supervisor, context: ChildContext, credentials: Credentials): Promise<TurnEnd> {
    const local = isLocal(turn);
    let core: ClineCore | undefined;
    // A hub keeps the session of a killed process busy for a while, so its id cannot be used again to resume.
    const sessionId = local ? turn.runId : `${turn.runId}_${randomCode(4)}`;
    this.#supervisors.set(sessionId, supervisor);
    try {
      const opened = local ? await this.#localCore() : this.#watched(await connectToHub(this.#sdk, turn));
      core = opened;
      const meter = new Meter(turn, await this.#listingOf(turn.model), context.limits?.foldBy);
      const watcher = new SessionHooks(turn, supervisor, meter, context);
      return await this.#extensions.use(turn, (extensions) =>
        runSession(turn, supervisor, {
          core: opened,
          sessionId,
          extensions,
          watcher,
          context,
          credentials,
          cache: this.#cache,
        }),
      );
    } catch (error) {
      const { token } = turn.remote;
      // A new error, because the SDK's own may hold things that cannot cross to the crew's thread.
      throw new Error(token ? messageOf(error).replaceAll(token, "[token]") : messageOf(error));
    } finally {
      this.#supervisors.delete(sessionId);
      if (!local) core?.dispose().catch(() => {});
    }
  }

  /** A start that failed is forgotten, so that the next child tries again. */
  #localCore(): Promise<ClineCore> {
    this.#local ??= startLocal(this.#sdk, this.#options.scratchDir).then(
      (core) => this.#watched(core),
      (error) => {
        this.#local = undefined;
        throw error;
      },
    );
    return this.#local;
  }

  #watched(core: ClineCore): ClineCore {
    core.subscribe((event) => this.#onEvent(event));
    return core;
  }

  #onEvent({ type, payload }: CoreSessionEvent): void {
    if (type !== "agent_event" || payload.event.type !== "content_start") return;
    const { contentType, text } = payload.event;
    if (contentType === "text" && text) this.#supervisors.get(payload.sessionId)?.streamed(text);
  }

  async #listingOf({ providerId, modelId }: Model): Promise<Listing & { window?: number }> {
    if (!this.#catalogs.has(providerId))
      this.#catalogs.set(
        providerId,
        modelsInCatalog(this.#sdk, providerId).catch(() => undefined),
      );
    const { models = [], isSubscription = false } = (await this.#catalogs.get(providerId)) ?? {};
    return { ...models.find(({ id }) => id === modelId), isSubscription };
  }
}
