import { call, type ModelRequest, type Script, type ScriptedReply } from "../src/testing/index.ts";

export type Engine = "crew" | "spawn_agent";

export interface Waves {
  engine: Engine;
  /** How many children each wave has. The next starts when the parent has every result of the last. */
  sizes: number[];
  turnMs: number;
  /** How many children the parent starts in one reply. */
  perReply?: number;
  onWaveEnd(size: number, wallMs: number): void;
}

/** Plays a parent that starts waves of children, and children that read a file twice and then answer. */
export function wavesScript({ engine, sizes, turnMs, perReply = Infinity, onWaveEnd }: Waves): Script {
  let wave = 0;
  let launched = 0;
  let startedAt = 0;
  const answered = new Set<string>();

  function child(request: ModelRequest, name: string): ScriptedReply {
    if (request.turn === 2) return { text: `answer-${name}.`, delayMs: turnMs };
    return { ...call("read_files", { files: [{ path: `file${request.turn}.txt` }] }), delayMs: turnMs };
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
    const tasks = Array.from({ length: Math.min(perReply, size - launched) }, () => `Do job-${wave}-${launched++}.`);
    return {
      calls: tasks.map((task) =>
        engine === "crew"
          ? { tool: "start_subagent", input: { task, notifyParent: perReply === Infinity } }
          : { tool: "spawn_agent", input: { task, systemPrompt: "You are a scout." } },
      ),
    };
  }

  return (request) => {
    const name = request.prompts[0]?.match(/job-(\d+-\d+)/)?.[1];
    return name ? child(request, name) : parent(request);
  };
}
