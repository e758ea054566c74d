import { call, type ModelRequest, type Script, type ScriptedReply } from "../src/testing/index.ts";

/** With `leads`, each child that the parent starts is a lead, which starts `TEAM` children of its own. */
export type Engine = "crew" | "leads" | "spawn_agent";

export const TEAM = 100;

export interface Waves {
  engine: Engine;
  /** How many children each wave has. The next starts when the parent has every result of the last. */
  sizes: number[];
  turnMs: number;
  onWaveEnd(size: number, wallMs: number): void;
}

/** Plays a parent that starts waves of children, and children that read a file twice and then answer. */
export function wavesScript({ engine, sizes, turnMs, onWaveEnd }: Waves): Script {
  let wave = 0;
  let launched = 0;
  let startedAt = 0;
  const answered = new Set<string>();

  function child(request: ModelRequest, name: string): ScriptedReply {
    if (request.turn === 2) return { text: `answer-${name}.`, delayMs: turnMs };
    return { ...call("read_files", { files: [{ path: `file${request.turn}.txt` }] }), delayMs: turnMs };
  }

  function lead({ turn, results }: ModelRequest, name: string): ScriptedReply | string {
    const task = (index: number) => ({ tool: "start_subagent", input: { task: `Do job-9-${index}.` } });
    if (turn === 0) return { calls: Array.from({ length: TEAM }, (_, index) => task(index)) };
    const answers = results.flatMap(({ text }) => text.match(/answer-/g) ?? []);
    return answers.length === TEAM ? `answer-${name}.` : call("wait_subagents");
  }

  function parent(request: ModelRequest): ScriptedReply | string {
    const latest = request.messages.slice(request.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    for (const { text } of latest) {
      if (/"status":"(failed|limit_reached)"|"error":/.test(text))
        throw new Error(`a child failed: ${text.slice(0, 500)}`);
      for (const [name] of text.matchAll(/answer-\d+-\d+\./g))
        if (name.startsWith(`answer-${wave}-`)) answered.add(name);
    }
    if (answered.size === sizes[wave]) {
      onWaveEnd(answered.size, request.receivedAt - startedAt);
      answered.clear();
      launched = 0;
      wave++;
    }
    const size = sizes[wave];
    if (size === undefined) return "All done.";
    if (launched === size) return call("wait_subagents");
    if (launched === 0) startedAt = performance.now();
    const tasks = Array.from({ length: Math.min(TEAM, size - launched) }, () => `Do job-${wave}-${launched++}.`);
    return {
      calls: tasks.map((task) =>
        engine === "spawn_agent"
          ? { tool: "spawn_agent", input: { task, systemPrompt: "You are a scout." } }
          : { tool: "start_subagent", input: { task, preset: engine === "leads" ? "lead" : "phantom" } },
      ),
    };
  }

  return (request) => {
    const name = request.prompts[0]?.match(/job-(\d+-\d+)/)?.[1];
    if (!name) return parent(request);
    return request.system.startsWith("You lead") ? lead(request, name) : child(request, name);
  };
}
