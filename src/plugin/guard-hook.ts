import type { AgentBeforeToolResult } from "@cline/shared";
import type { ProjectOptions } from "../app/project.ts";
import { isGuardedTool } from "../cline/messages/tool-names.ts";
import { Presence } from "../guard/presence.ts";
import { within } from "../system/deadline.ts";
import { messageOf } from "../system/errors.ts";
import type { ParentGuard } from "./parent-guard.ts";

/** Cline gives a hook 3 s, and then runs the tool. The rest is for a last question to git, which may take 1 s. */
const DEADLINE_MS = 1_800;

/** Stands between the hooks and the engine: it loads the engine late, and turns any fault or delay into a refusal. */
export class GuardHook {
  readonly #project: ProjectOptions;
  readonly #session: string;
  readonly #presence: Presence;
  readonly #log: (problem: unknown) => void;
  /** The calls of each conversation's latest reply. */
  readonly #expected = new Map<string, string[]>();
  #opening?: Promise<ParentGuard>;

  constructor(project: ProjectOptions, session: string, log: (problem: unknown) => void) {
    this.#project = project;
    this.#session = session;
    this.#presence = new Presence(project.paths.guard);
    this.#log = log;
  }

  /** Tells the file hook, which runs first, that these calls will be judged here. */
  expect(conversation: string, calls: readonly { toolCallId: string; toolName: string }[]): void {
    if (calls.length === 0) return;
    if (!this.#opening && calls.some(({ toolName }) => isGuardedTool(toolName))) this.#open().catch(this.#log);
    const callIds = calls.map(({ toolCallId }) => toolCallId);
    this.#expected.set(conversation, callIds);
    this.#presence.announce(conversation, callIds);
  }

  async check(
    conversation: string,
    callId: string,
    tool: string,
    input: unknown,
  ): Promise<AgentBeforeToolResult | undefined> {
    const deadline = Date.now() + DEADLINE_MS;
    try {
      const callIds = this.#expected.get(conversation) ?? [];
      // The user may take long over one call, and the proof must still be fresh for the next.
      if (callIds.at(-1) !== callId) this.#presence.announce(conversation, callIds);
      const referred = this.#presence.takeReferral(conversation, callId);
      if (referred) return { skip: true, reason: referred };
      if (!isGuardedTool(tool)) return undefined;

      const { refusal, problems } = await within(
        DEADLINE_MS,
        this.#open().then((guard) => guard.check(tool, input, deadline)),
        `it had no answer within ${DEADLINE_MS} ms`,
      );
      problems.forEach(this.#log);
      const news = problems.map((problem) => `[crew guard] Tell the user: ${problem}`);
      if (refusal) return { skip: true, reason: [refusal, ...news].join("\n") };
      return news.length > 0 ? { appendContext: news.join("\n") } : undefined;
    } catch (error) {
      return {
        skip: true,
        reason: `Blocked by the crew guard (guard-fault): ${messageOf(error)}. Try once more, then tell the user.`,
      };
    }
  }

  command(input: string): Promise<string> {
    return this.#open().then((guard) => guard.command(input), messageOf);
  }

  #open(): Promise<ParentGuard> {
    this.#opening ??= import("./parent-guard.ts")
      .then(({ ParentGuard }) => new ParentGuard(this.#project, this.#session))
      .catch((error) => {
        this.#opening = undefined;
        throw error;
      });
    return this.#opening;
  }
}
