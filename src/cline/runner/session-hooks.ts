import { createHash } from "node:crypto";
import type { AgentAfterModelContext, AgentHooks, AgentMessage } from "@cline/shared";
import type { Supervisor, Turn, TurnEnd } from "../../crew/child/runner.ts";
import { editTargets, succeeded, toolCallOf, withAbsolutePaths } from "../messages/calls.ts";
import { messageText, toSavedMessage } from "../messages/history.ts";
import { withoutBlankText } from "../messages/portable-history.ts";
import type { Meter } from "../provider/meter.ts";
import { withholdProviderTools } from "../provider/own-tools.ts";
import { endingOf } from "../provider/reply-ending.ts";
import { StreamWatch } from "../provider/stream-watch.ts";
import { isLocal } from "./backend.ts";
import type { ChildContext } from "./child-context.ts";
import { foldRequest } from "./folding.ts";

const STOP = { stop: true };

type ReplyEnd = TurnEnd | { kind: "lost"; cause: string };

/** Translates one session's hooks for its supervisor. Cline goes on after a hook that throws, so none of these do. */
export class SessionHooks {
  /** What went wrong on our side, which stopped the session. */
  fault?: unknown;
  /** The text that ends the latest request, and is not saved. */
  reminder?: string;
  /** Present where a reply has ended the turn in a way that Cline would have got wrong. */
  end?: ReplyEnd;
  readonly stream: StreamWatch;
  readonly #turn: Turn;
  readonly #supervisor: Supervisor;
  readonly #meter: Meter;
  readonly #context: ChildContext;
  readonly #saved: Set<string | undefined>;
  /** The calls that were let through, and have no result yet. */
  readonly #allowed = new Set<string>();
  #closed = false;

  constructor(turn: Turn, supervisor: Supervisor, meter: Meter, context: ChildContext) {
    this.stream = new StreamWatch(turn.stallTimeoutSeconds);
    this.#turn = turn;
    this.#supervisor = supervisor;
    this.#meter = meter;
    this.#context = context;
    this.#saved = new Set(turn.history.map(({ id }) => id));
  }

  readonly hooks: AgentHooks = {
    beforeModel: ({ snapshot, request }) =>
      this.#step(async () => {
        this.#save(snapshot.messages);
        withholdProviderTools(request, this.#turn.access);
        const decision = await this.#supervisor.beforeRequest(this.#meter.estimate(request));
        if (!decision.allowed) return STOP;
        const text = decision.reminder;
        this.reminder = text;
        const context = this.#context;
        await context.refresh(request);
        // A hub's session cannot be given a builder.
        const foldTo = !isLocal(this.#turn) && context.limits;
        const whole = withoutBlankText(request.messages);
        const messages = foldTo ? foldRequest(whole, foldTo) : whole;
        if (!text) return messages === request.messages ? undefined : { messages };
        const reminder: AgentMessage = {
          id: "crew_reminder",
          role: "user",
          content: [{ type: "text", text }],
          createdAt: Date.now(),
        };
        return { messages: [...messages, reminder] };
      }),

    afterModel: (context) =>
      this.#step(async () => {
        this.end = this.#hear(context);
        return this.end && STOP;
      }),

    beforeTool: ({ toolCall, input }) =>
      this.#step(async () => {
        const isRead = toolCall.toolName === "read_files";
        const call = toolCallOf(toolCall.toolName, isRead ? withAbsolutePaths(input, this.#turn.cwd) : input);
        const decision = await this.#supervisor.beforeTool({ ...call, id: toolCall.toolCallId });
        if (!decision.allowed) return { skip: true, reason: decision.reason };
        this.#allowed.add(toolCall.toolCallId);
        const changed = decision.replacement ?? (isRead ? call.input : undefined);
        return { ...(changed !== undefined && { input: changed }), appendContext: decision.reminder };
      }),

    afterTool: ({ toolCall, input, result }) =>
      this.#step(async () => {
        const json = JSON.stringify([result.output]);
        const digest = createHash("sha256").update(json).digest("base64");
        const call = { ...toolCallOf(toolCall.toolName, input), id: toolCall.toolCallId };
        this.#supervisor.afterTool(toolCall.toolName, digest);
        const edited = succeeded(result) ? editTargets(call, this.#turn.cwd) : [];
        if (edited.length > 0) this.#supervisor.filesChanged(edited);
        // Cline reports a call that was skipped, too.
        if (!this.#allowed.delete(call.id)) return undefined;
        // Only plain data can cross to the supervisor's thread.
        const [output] = JSON.parse(json);
        const decision = await this.#supervisor.beforeResult(call, { output, isError: result.isError === true });
        if (!decision.allowed) return STOP;
        const { replacement, reminder } = decision;
        return {
          ...(replacement !== undefined && { result: { ...result, output: replacement } }),
          appendContext: reminder,
        };
      }),

    afterRun: async ({ snapshot }) => void (await this.#step(async () => this.#save(snapshot.messages))),
  };

  close(): void {
    this.#closed = true;
  }

  /** Only a reply that came whole and was not refused is saved, and only its calls run. */
  #hear({ snapshot, assistantMessage: reply, finishReason }: AgentAfterModelContext): ReplyEnd | undefined {
    const ending = endingOf(reply, finishReason, this.stream.stopReason);
    const isKept = ending.kind !== "lost" && ending.kind !== "refused";
    if (isKept) this.#save([reply]);
    else this.#saved.add(reply.id);
    const text = messageText(reply);
    const calls = reply.content.flatMap((part) =>
      part.type === "tool-call" ? toolCallOf(part.toolName, part.input) : [],
    );
    this.#supervisor.afterRequest({
      text: ending.kind === "lost" ? "" : text,
      calls: isKept ? calls : [],
      usage: this.#meter.charge(reply, snapshot.messages),
      hasFailed: ending.kind === "lost",
      isCut: ending.kind === "too long",
    });

    if (ending.kind === "refused") return { kind: "failed", cause: ending.cause, modelFault: true };
    if (ending.kind === "paused") return { kind: "paused", text };
    // Cline ends on an error by itself, unless there are calls to run.
    if (ending.kind === "lost" && (finishReason !== "error" || calls.length > 0))
      return { kind: "lost", cause: snapshot.lastError ?? "The reply ended without a known stop reason." };
    // Models often have nothing to add to a last call, which Cline takes for a failure.
    const last = snapshot.messages.findLast(({ metadata }) => metadata?.displayRole !== "system");
    const isSilent = reply.content.length === 0 && last?.role === "tool";
    if (ending.kind === "whole" && calls.length === 0 && (isSilent || finishReason === "unknown"))
      return { kind: "replied", text };
  }

  async #step<T>(work: () => Promise<T>): Promise<T | typeof STOP> {
    if (this.#closed) return STOP;
    try {
      const result = await work();
      return this.#turn.signal.aborted ? STOP : result;
    } catch (error) {
      if (!this.#turn.signal.aborted) this.fault ??= error;
      return STOP;
    }
  }

  #save(messages: readonly AgentMessage[]): void {
    const fresh = messages.filter(({ id, content }) => content.length > 0 && !this.#saved.has(id));
    if (fresh.length > 0) this.#supervisor.record(fresh.map(toSavedMessage));
    for (const { id } of fresh) this.#saved.add(id);
  }
}
