import { setTimeout as sleep } from "node:timers/promises";
import { formatWithOptions, isDeepStrictEqual } from "node:util";
import type { AgentExtension, AgentExtensionMessageBuilder, AgentTool, Message } from "@cline/shared";
import type { Sdk } from "../../cline/runner/backend.ts";
import { messageOf } from "../../system/errors.ts";
import type { BuilderTrial, HookName, HookTrial, Load, LoadRequest } from "./protocol.ts";
import { conversationSamples, firstOrphan, hookSamples } from "./samples.ts";

/** Long enough for a promise that `setup` left behind to be rejected. */
const SETTLE_MS = 200;
const BUILDS_PER_SAMPLE = 3;

/** One plugin entry in a worker, taken through the steps by which a session gets it. */
export class LoadedPlugin {
  readonly #sdk: Sdk;
  readonly #registry: InstanceType<Sdk["PluginRegistry"]>;
  #extension?: AgentExtension;
  #builders: AgentExtensionMessageBuilder<Message[]>[] = [];
  release = async () => {};

  constructor(sdk: Sdk) {
    this.#sdk = sdk;
    this.#registry = new sdk.PluginRegistry();
  }

  /** Cline hides most failures from the caller, and records them here. */
  get lastError(): string | undefined {
    return this.#registry.list()[0]?.lastError?.message;
  }

  async load({ entry, cwd, sessionId, ...model }: LoadRequest, log: (line: string) => void): Promise<Load> {
    const session = sessionId ? { sessionId } : undefined;
    const setupContext = { session, workspaceInfo: { rootPath: cwd }, logger: { debug: log, log, error: log } };
    const started = performance.now();
    const { extensions, failures, release } = await this.#registry.loadForSession({
      ...model,
      pluginPaths: [entry],
      cwd,
      sessionId,
      setupContext,
      hookErrorMode: "throw",
      emitEvent: ({ name, payload }) => name === "plugin_log" && log(logLine(payload)),
    });
    const loadMs = Math.round(performance.now() - started);
    this.release = release;
    const [[extension], [failure]] = [extensions, failures];
    if (failure?.phase === "setup")
      return { stage: "loaded", loadMs, failure: { phase: "setup", message: failure.message } };
    if (!extension)
      return { stage: "found", loadMs, failure: failure && { phase: "import", message: failure.message } };

    const loaded = { stage: "loaded", name: extension.name, loadMs } as const;
    const contributions = this.#sdk.createContributionRegistry<AgentExtension, AgentTool, Message[]>({
      extensions,
      setupContext,
    });
    try {
      contributions.validate();
    } catch (error) {
      return { ...loaded, failure: { phase: "manifest", message: messageOf(error) } };
    }
    await contributions.initialize({ tolerateSetupErrors: true }).catch(() => {});
    await sleep(SETTLE_MS);
    const fault = this.#registry.list()[0]?.lastError;
    if (fault)
      return { ...loaded, failure: { phase: fault.phase === "setup" ? "setup" : "running", message: fault.message } };

    const all = contributions.getRegistrySnapshot();
    const names = (list: { name: string }[]) => list.map(({ name }) => String(name));
    this.#extension = extension;
    this.#builders = all.messageBuilder;
    const registered = {
      tools: names(all.tools),
      commands: names(all.commands),
      rules: all.rules.map(({ id }) => String(id)),
      builders: names(all.messageBuilder),
      hooks: Object.keys(extension.hooks ?? {}),
      providers: names(all.providers),
      automationEvents: all.automationEventTypes.map(({ eventType }) => eventType),
      mcpServers: names(all.mcpServers),
    };
    return { ...loaded, stage: "registered", registered };
  }

  async tryHook(name: HookName): Promise<HookTrial> {
    const hook = this.#extension?.hooks?.[name] as ((input: unknown) => Promise<unknown>) | undefined;
    if (!hook) throw new Error("the plugin did not load a second time");
    const input = hookSamples()[name];
    const started = performance.now();
    const error = await hook(input).then(() => undefined, messageOf);
    return { name, ms: Math.round(performance.now() - started), error };
  }

  async tryBuilder(index: number): Promise<BuilderTrial> {
    const builder = this.#builders[index];
    if (!builder) throw new Error("the plugin did not load a second time");
    const trial: BuilderTrial = { name: String(builder.name), ms: 0, sample: "" };
    const samples = conversationSamples().map((messages) => ({
      messages,
      label: `${messages.length} messages (${Math.round(JSON.stringify(messages).length / 1000)} kB)`,
      times: [] as number[],
      first: undefined as Message[] | undefined,
    }));
    // In rounds, so that state kept from another conversation shows.
    for (let round = 0; round < BUILDS_PER_SAMPLE; round++) {
      for (const sample of samples) {
        const started = performance.now();
        const built = await builder.build(sample.messages);
        sample.times.push(Math.round(performance.now() - started));
        if (this.lastError) return { ...trial, sample: sample.label, error: this.lastError };
        sample.first ??= built;
        if (!isDeepStrictEqual(built, sample.first)) trial.impureOn ??= sample.label;
        const orphan = firstOrphan(built);
        trial.orphan ??= orphan && `${orphan}, given ${sample.label}`;
      }
    }
    for (const { times, label } of samples) {
      const median = times.sort((a, b) => a - b)[BUILDS_PER_SAMPLE >> 1] ?? 0;
      if (median >= trial.ms) Object.assign(trial, { ms: median, sample: label });
    }
    return trial;
  }
}

function logLine(payload: unknown): string {
  const { level, message, metadata } = (payload ?? {}) as { level?: string; message?: unknown; metadata?: object };
  return formatWithOptions(
    { breakLength: Number.POSITIVE_INFINITY },
    `[${level}]`,
    message,
    ...(metadata ? [metadata] : []),
  );
}
