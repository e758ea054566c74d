import type { ClineCore, CoreSessionEvent } from "@cline/core";
import { type Limits, policyFor } from "../context/limits.ts";
import type { ProviderModels } from "../crew/model-catalog.ts";
import { randomCode } from "../crew/run-id.ts";
import type { Supervisor, Turn, TurnEnd } from "../crew/runner.ts";
import type { Model } from "../ledger/run.ts";
import { messageOf } from "../text/errors.ts";
import { connectToHub, isLocal, type Sdk, startLocal } from "./backend.ts";
import { type Listing, Meter } from "./meter.ts";
import { windowInCatalog, windowInSettings } from "./model-window.ts";
import { modelsInCatalog } from "./sdk-catalog.ts";
import { runSession } from "./session.ts";
import { SessionHooks } from "./session-hooks.ts";
import { ShellChanges } from "./shell-changes.ts";
import type { ThreadOptions } from "./thread-protocol.ts";
import { UserExtensions } from "./user-extensions.ts";

/** Runs turns as `ClineCore` sessions, and keeps what they share. */
export class SessionPool {
  readonly #sdk: Sdk;
  readonly #scratchDir: string;
  readonly #providersFile: string;
  readonly #windows = new Map<string, Promise<number | undefined>>();
  readonly #supervisors = new Map<string, Supervisor>();
  readonly #catalogs = new Map<string, Promise<ProviderModels | undefined>>();
  readonly #shell = new ShellChanges();
  readonly #extensions: UserExtensions;
  #local?: Promise<ClineCore>;

  constructor(sdk: Sdk, { scratchDir, providersFile, skillFolders }: ThreadOptions) {
    this.#sdk = sdk;
    this.#scratchDir = scratchDir;
    this.#providersFile = providersFile;
    this.#extensions = new UserExtensions(sdk, skillFolders);
  }

  async warmUp(): Promise<void> {
    await this.#localCore();
  }

  async run(turn: Turn, supervisor: Supervisor): Promise<TurnEnd> {
    const local = isLocal(turn);
    let core: ClineCore | undefined;
    // A hub keeps the session of a killed process busy for a while, so its id cannot be used again to resume.
    const sessionId = local ? turn.runId : `${turn.runId}_${randomCode(4)}`;
    this.#supervisors.set(sessionId, supervisor);
    try {
      const opened = local ? await this.#localCore() : this.#watched(await connectToHub(this.#sdk, turn));
      core = opened;
      const limits = await this.#limitsFor(turn);
      const meter = new Meter(turn, await this.#listingOf(turn.model), limits?.foldBy);
      const watcher = new SessionHooks(turn, supervisor, meter, {
        shell: turn.backend === "remote" ? undefined : this.#shell,
        foldTo: local ? undefined : limits,
      });
      return await this.#extensions.use(turn, (extensions) =>
        runSession(turn, supervisor, {
          core: opened,
          sessionId,
          extensions,
          watcher,
          foldTo: local ? limits : undefined,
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
    this.#local ??= startLocal(this.#sdk, this.#scratchDir).then(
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

  /** Nothing where folding is off. */
  async #limitsFor({ context, model }: Turn): Promise<Limits | undefined> {
    const key = JSON.stringify([model.providerId, model.modelId]);
    if (!this.#windows.has(key)) this.#windows.set(key, windowInCatalog(this.#sdk, model));
    const window = windowInSettings(this.#providersFile, model) ?? (await this.#windows.get(key));
    const policy = policyFor(context, model, window);
    return policy.enabled ? policy : undefined;
  }

  async #listingOf({ providerId, modelId }: Model): Promise<Listing> {
    if (!this.#catalogs.has(providerId))
      this.#catalogs.set(
        providerId,
        modelsInCatalog(this.#sdk, providerId).catch(() => undefined),
      );
    const { models = [], isSubscription = false } = (await this.#catalogs.get(providerId)) ?? {};
    return { prices: models.find(({ id }) => id === modelId)?.prices, isSubscription };
  }
}
