import { setTimeout as sleep } from "node:timers/promises";
import { call, type ModelRequest, type Script, type ScriptedReply } from "../src/testing/index.ts";
import { onStage, type Stage } from "./stage.ts";

/** With `leads`, each child that the parent starts is a lead, which starts `TEAM` children of its own. */
export type Engine = "crew" | "leads" | "spawn_agent" | "teams";

export const TEAM = 100;

export interface Waves {
  engine: Engine;
  /** How many children each wave has. The next starts when the parent has every result of the last. */
  sizes: number[];
  turnMs: number;
  onWaveEnd(wave: Wave): void;
  /** Runs before a child's last reply. */
  onLastTurn?(size: number): Promise<void>;
  /** How long the parent takes over its first reply. */
  firstReplyMs?: number;
}

export interface Wave {
  size: number;
  /** From the parent's reply that starts the children to its first request that holds every result. */
  wallMs: number;
  /** From that reply to the first request of a child. */
  outMs: number;
  /** From the last reply of a child to that request of the parent. */
  backMs: number;
}

/** Plays a parent that starts waves of children, and children that read a file twice and then answer. */
export function wavesScript({ engine, sizes, turnMs, onWaveEnd, onLastTurn, firstReplyMs }: Waves): Script {
  let wave = 0;
  let launched = 0;
  let teammates = 0;
  const at = { start: 0, firstRequest: Infinity, lastReply: 0 };
  const answered = new Set<string>();

  async function child(request: ModelRequest, name: string): Promise<ScriptedReply | string> {
    at.firstRequest = Math.min(at.firstRequest, request.receivedAt);
    await sleep(turnMs);
    if (request.turn < 2) return call("read_files", { files: [{ path: `file${request.turn}.txt` }] });
    await onLastTurn?.(sizes[wave] ?? 0);
    at.lastReply = performance.now();
    // Cline cuts the list of a large team's results short, so they are counted here.
    if (engine === "teams") answered.add(name);
    return `answer-${name}.`;
  }

  function lead({ turn, results }: ModelRequest, name: string): ScriptedReply | string {
    const task = (index: number) => ({ tool: "start_subagent", input: { task: `Do job-9-${index}.` } });
    if (turn === 0) return { calls: Array.from({ length: TEAM }, (_, index) => task(index)) };
    const answers = new Set(results.flatMap(({ text }) => text.match(/answer-[\d-]+\./g) ?? []));
    return answers.size === TEAM ? `answer-${name}.` : call("wait_subagents");
  }

  function parent(request: ModelRequest): ScriptedReply | string {
    const latest = request.messages.slice(request.messages.findLastIndex(({ role }) => role === "assistant") + 1);
    for (const { text } of latest) {
      if (/"status":"(failed|limit_reached)"|"error":/.test(text))
        throw new Error(`a child failed: ${text.slice(0, 500)}`);
      for (const [name] of text.matchAll(/answer-\d+-\d+\./g))
        if (engine !== "teams" && name.startsWith(`answer-${wave}-`)) answered.add(name);
    }
    if (answered.size === sizes[wave]) {
      const end = request.receivedAt;
      onWaveEnd({
        size: answered.size,
        wallMs: end - at.start,
        outMs: at.firstRequest - at.start,
        backMs: end - at.lastReply,
      });
      answered.clear();
      launched = 0;
      wave++;
    }
    const size = sizes[wave];
    if (size === undefined) return "All done.";
    if (launched === size) return call(engine === "teams" ? "team_await_runs" : "wait_subagents");
    // Forming the team is not timed.
    if (engine === "teams" && teammates < size) {
      const input = () => ({ agentId: `mate${teammates++}`, rolePrompt: "You are a scout." });
      return {
        calls: Array.from({ length: size - teammates }, () => ({ tool: "team_spawn_teammate", input: input() })),
      };
    }
    if (launched === 0) Object.assign(at, { start: performance.now(), firstRequest: Infinity });
    return { calls: Array.from({ length: Math.min(TEAM, size - launched) }, () => launch(launched++)) };
  }

  function launch(index: number) {
    const task = `Do job-${wave}-${index}.`;
    if (engine === "spawn_agent") return { tool: "spawn_agent", input: { task, systemPrompt: "You are a scout." } };
    if (engine === "teams")
      return { tool: "team_run_task", input: { task, agentId: `mate${index}`, runMode: "async" } };
    return { tool: "start_subagent", input: { task, preset: engine === "leads" ? "lead" : "phantom" } };
  }

  return async (request) => {
    // The record of a parent's folded steps names jobs too.
    const name = /run the waves\./i.test(request.prompts[0] ?? "")
      ? undefined
      : request.prompts[0]?.match(/job-(\d+-\d+)/)?.[1];
    if (name) return request.system.startsWith("You lead") ? lead(request, name) : child(request, name);
    if (request.turn === 0 && firstReplyMs) await sleep(firstReplyMs);
    return parent(request);
  };
}

export interface Play extends Omit<Waves, "onWaveEnd" | "turnMs"> {
  turnMs?: number;
  prompt?: string;
  onStart?(stage: Stage): void;
}

/** Plays the waves in a new Cline. Its own engines run without our plugin, whose hooks would slow them. */
export async function playWaves({ prompt = "Run the waves.", onStart, ...waves }: Play): Promise<Wave[]> {
  const ended: Wave[] = [];
  await onStage(wavesScript({ turnMs: 200, ...waves, onWaveEnd: (wave) => ended.push(wave) }), async (stage) => {
    for (const turn of [0, 1]) stage.write(`file${turn}.txt`, "text\n");
    if (waves.engine === "crew") await stage.install(Math.max(...waves.sizes));
    onStart?.(stage);
    const output = await stage.cline("--act", prompt);
    if (ended.length < waves.sizes.length) throw new Error(`The waves did not all end:\n${output.slice(-2000)}`);
  });
  return ended;
}
