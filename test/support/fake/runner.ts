import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { editTargets, toolCallOf, withAbsolutePaths } from "../../../src/cline/messages/calls.ts";
import { Meter } from "../../../src/cline/provider/meter.ts";
import { PacedFetch } from "../../../src/cline/provider/paced-fetch.ts";
import { StreamWatch } from "../../../src/cline/provider/stream-watch.ts";
import { ask, message, resultOf, said } from "./chat.ts";

/** The two of Cline's own tools that the fake has, in their plainest use. */
const builtInTools = (cwd) => [
  {
    name: "read_files",
    execute: ({ files }) =>
      files.map(({ path }) => ({ query: path, result: readFileSync(path, "utf8"), success: true })),
  },
  {
    name: "editor",
    execute({ path, old_text, new_text }) {
      const file = resolve(cwd, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, old_text ? readFileSync(file, "utf8").replace(old_text, () => new_text) : new_text);
      return { query: path, result: "Edited.", success: true };
    },
  },
];

/**
 * A `Runner` without Cline's SDK: a plain loop of requests to the scripted model and calls to the turn's tools.
 * `runner-contract.ts` holds it and the real one to the same behaviour. It does not fold, knows no prices, skills or
 * MCP servers, and sets no limit on failed calls: test those through the real Cline.
 */
export class FakeRunner {
  #providersFile;

  constructor({ providersFile }) {
    this.#providersFile = providersFile;
  }

  warmUp() {}

  async dispose() {}

  async run(turn, supervisor) {
    try {
      return await this.#converse(turn, supervisor);
    } catch (error) {
      if (turn.signal.aborted) return { kind: "aborted" };
      throw error;
    }
  }

  async #converse(turn, supervisor) {
    const { signal, access } = turn;
    const { providers } = JSON.parse(readFileSync(this.#providersFile, "utf8"));
    const { baseUrl, apiKey } = providers[turn.model.providerId].settings;
    const { origin } = new URL(baseUrl);
    const isAllowed = ({ name }) => (access.tools?.includes(name) ?? true) && !access.deniedTools?.includes(name);
    const tools = [...builtInTools(turn.cwd).filter(isAllowed), ...turn.tools];
    const meter = new Meter(turn, { isSubscription: false });
    const http = new PacedFetch(supervisor, signal, new StreamWatch(turn.stallTimeoutSeconds).around(fetch));
    const history = [...turn.history];
    const save = (messages) => {
      history.push(...messages);
      supervisor.record(messages);
    };

    signal.throwIfAborted();
    save([said(turn.prompt)]);
    for (;;) {
      const { allowed, reason, reminder } = await supervisor.beforeRequest(
        meter.estimate({ messages: history, tools }),
      );
      signal.throwIfAborted();
      if (!allowed) throw new Error(reason);
      const messages = reminder ? [...history, said(reminder)] : history;
      const request = { model: turn.model.modelId, effort: turn.effort, system: turn.systemPrompt, messages, tools };
      let reply;
      try {
        reply = await ask(origin, request, {
          send: http.fetch,
          apiKey,
          signal,
          onText: (text) => supervisor.streamed(text),
        });
      } catch (error) {
        signal.throwIfAborted();
        const usage = meter.charge({ content: [] }, history);
        supervisor.afterRequest({ text: "", calls: [], usage, hasFailed: true, isCut: false });
        const isPassing = await http.endedInFault();
        signal.throwIfAborted();
        return isPassing ? { kind: "retry" } : { kind: "failed", cause: error.message, modelFault: true };
      }

      const { text, content, calls } = reply;
      const isCut = reply.stopReason === "length";
      const usage = meter.charge(reply, history);
      if (content.length > 0) save([message("assistant", content)]);
      const described = calls.map(({ name, input }) => toolCallOf(name, input));
      supervisor.afterRequest({ text, calls: described, usage, hasFailed: false, isCut });
      signal.throwIfAborted();
      if (calls.length === 0 && !isCut) return { kind: "replied", text };

      const [results, feedback] = [[], []];
      for (const call of calls) {
        const tool = tools.find(({ name }) => name === call.name);
        results.push(resultOf(call, await this.#use(tool, call, turn, supervisor, feedback)));
      }
      save(results);
      if (feedback.length > 0) save([said(feedback.join("\n\n"))]);
      signal.throwIfAborted();
    }
  }

  async #use(tool, { id, name, input }, { cwd, signal }, supervisor, feedback) {
    if (!tool) return { error: `Unknown tool: ${name}` };
    if (signal.aborted) return { error: "Aborted." };
    const call = toolCallOf(name, name === "read_files" ? withAbsolutePaths(input, cwd) : input);
    const { allowed, reason, reminder, replacement } = await supervisor.beforeTool({ ...call, id });
    if (!allowed || signal.aborted) return { error: reason ?? "Aborted." };
    call.input = replacement ?? call.input;

    const edited = editTargets(call, cwd);
    let output;
    try {
      output = await tool.execute(call.input, { toolCallId: id });
    } catch (error) {
      output = { error: error.message };
    }
    supervisor.afterTool(
      name,
      createHash("sha256")
        .update(JSON.stringify([output]))
        .digest("base64"),
    );
    const changed = output?.error ? [] : edited;
    if (changed.length > 0) supervisor.filesChanged(changed);
    const after = await supervisor.beforeResult({ ...call, id }, { output, isError: Boolean(output?.error) });
    feedback.push(...[reminder, after.reminder].filter(Boolean));
    return after.replacement ?? output;
  }
}
