import type { ClineCore, ClineCoreStartInput } from "@cline/core";
import type { AgentResult } from "@cline/shared";
import { BUILT_IN_TOOLS } from "../../catalog/access.ts";
import type { ProviderFault, Supervisor, Turn, TurnEnd } from "../../crew/child/runner.ts";
import { within } from "../../system/deadline.ts";
import { messageOf } from "../../system/errors.ts";
import { MCP_SERVER_NAME } from "../files/mcp-settings.ts";
import { asPlainPrompt } from "../messages/history.ts";
import { historyFor } from "../messages/portable-history.ts";
import { reasoningFor } from "../messages/reasoning.ts";
import { WAKING_TOOLS } from "../messages/tool-names.ts";
import { faultInText } from "../provider/faults.ts";
import { PacedFetch } from "../provider/paced-fetch.ts";
import type { PromptCache } from "../provider/prompt-cache.ts";
import { fillingReasoning } from "../provider/reasoning-fetch.ts";
import { isLocal } from "./backend.ts";
import type { ChildContext } from "./child-context.ts";
import type { Credentials } from "./editor-access.ts";
import { foldingExtension } from "./folding.ts";
import type { SessionHooks } from "./session-hooks.ts";
import { type Extensions, WITHOUT_US } from "./user-extensions.ts";

const MCP_LAUNCHES = [...WAKING_TOOLS, "merge_subagent"].map((name) => `${MCP_SERVER_NAME}__${name}`);
const PATIENCE_MS = 5_000;

export interface SessionParts {
  core: ClineCore;
  sessionId: string;
  extensions: Extensions;
  watcher: SessionHooks;
  context: ChildContext;
  cache: PromptCache;
  /** What outranks the provider's saved entry. */
  credentials: Credentials;
}

/** One turn as one Cline session, which is gone again when this returns. */
export async function runSession(turn: Turn, supervisor: Supervisor, parts: SessionParts): Promise<TurnEnd> {
  const { core, sessionId, extensions, watcher, context, cache } = parts;
  const { access, signal } = turn;
  const send = cache.wrap(context.watch(fillingReasoning(watcher.stream.around(fetch))), () => watcher.reminder);
  const http = new PacedFetch(supervisor, signal, send);
  let mistakes: string | undefined;

  const input: ClineCoreStartInput = {
    // A session that is not interactive releases all that it holds when its turn ends.
    interactive: false,
    initialMessages: historyFor(turn.model, turn.history) as ClineCoreStartInput["initialMessages"],
    config: {
      ...turn.model,
      ...parts.credentials,
      ...reasoningFor(turn.effort),
      sessionId,
      systemPrompt: turn.systemPrompt,
      cwd: turn.cwd,
      workspaceRoot: extensions.workspaceRoot,
      mode: "act",
      enableTools: true,
      enableSpawnAgent: false,
      enableAgentTeams: false,
      skills: access.skills ?? undefined,
      // Each session starts every MCP server anew, which is wasted on one that may use none of their tools.
      disableMcpSettingsTools: access.tools?.every((tool) => BUILT_IN_TOOLS.includes(tool)),
      // A backstop to folding. The other strategy calls the model where no hook can meter it.
      compaction: { enabled: true, strategy: "basic" },
      // The supervisor's own detection can say why it stopped the child.
      execution: { loopDetection: false },
      ...(isLocal(turn) && { fetch: http.fetch }),
    },
    toolPolicies: toolPolicies(turn),
    plugins: WITHOUT_US,
    localRuntime: {
      ...extensions.localRuntime,
      ...(isLocal(turn) && { extensions: [...(extensions.localRuntime?.extensions ?? []), foldingExtension(context)] }),
      hooks: watcher.hooks,
      extraTools: turn.tools,
      onConsecutiveMistakeLimitReached({ consecutiveMistakes, details }) {
        mistakes = `Its tool calls failed ${consecutiveMistakes} times in a row. The last: ${details}`;
        return { action: "stop" };
      },
    },
  };

  const { promise: givenUp, resolve: giveUp } = Promise.withResolvers<undefined>();
  const abort = () => {
    core.abort(sessionId).catch(() => {});
    // A hub, hook or tool that ignores the abort must not keep a stopped child alive. Its hooks refuse any next step.
    setTimeout(() => giveUp(undefined), PATIENCE_MS).unref();
  };
  async function converse(): Promise<AgentResult | undefined> {
    await core.start(input);
    return signal.aborted ? undefined : core.send({ sessionId, prompt: asPlainPrompt(turn.prompt, turn.workspace) });
  }

  let result: AgentResult | undefined;
  let thrown: string | undefined;
  signal.addEventListener("abort", abort);
  try {
    if (!signal.aborted) result = await Promise.race([converse(), givenUp]);
  } catch (error) {
    // The error of a remote hub may hold its token, which only the pool takes out.
    if (!signal.aborted && turn.remote.token && messageOf(error).includes(turn.remote.token)) throw error;
    thrown = messageOf(error);
  } finally {
    signal.removeEventListener("abort", abort);
    watcher.close();
    await within(PATIENCE_MS, core.delete(sessionId)).catch(() => {});
  }

  if (watcher.fault) throw watcher.fault;
  if (signal.aborted) return { kind: "aborted" };
  if (await http.endedInFault()) return { kind: "retry" };
  const retryAfter = (fault: ProviderFault) => supervisor.attemptFailed(fault).then((): TurnEnd => ({ kind: "retry" }));
  if (watcher.end) return watcher.end.kind === "lost" ? retryAfter({ ...watcher.end, kind: "cut" }) : watcher.end;
  // An expired sign-in is thrown, as is a provider that Cline cannot set up.
  if (thrown !== undefined) return { kind: "failed", cause: thrown, modelFault: true };
  if (!result) throw new Error("The session ended without a result.");
  if (result.finishReason === "completed") return { kind: "replied", text: result.text };
  if (mistakes) return { kind: "failed", cause: mistakes, modelFault: false };
  if (result.finishReason === "aborted") return { kind: "aborted" };
  const fault = !isLocal(turn) && result.finishReason === "error" && faultInText(result.text);
  if (fault) return retryAfter(fault);
  const { status } = http;
  return {
    kind: "failed",
    cause: `${status ? `HTTP ${status}: ` : ""}${result.text || result.finishReason}`,
    modelFault: true,
  };
}

/** Approvals are the supervisor's business, so Cline is told only which tools exist. */
function toolPolicies(turn: Turn): ClineCoreStartInput["toolPolicies"] {
  const { access, tools } = turn;
  const allowed = [...(access.tools ?? []), ...tools.map(({ name }) => name)];
  return {
    ...Object.fromEntries((access.deniedTools ?? []).map((name) => [name, { enabled: false }])),
    ...Object.fromEntries(allowed.map((name) => [name, { enabled: true }])),
    "*": { enabled: access.tools === null, autoApprove: true },
    // Through our MCP server a child would reach a crew with limits of its own.
    ...Object.fromEntries(MCP_LAUNCHES.map((name) => [name, { enabled: false }])),
    // A hub's tool for scheduling sessions, which would run outside the child's limits, access and approvals.
    ...(!isLocal(turn) && { tasks: { enabled: false } }),
    // Cline takes an empty allowlist for no allowlist.
    ...(access.skills?.length === 0 && { skills: { enabled: false } }),
  };
}
