import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CREW, inCheckout } from "../scripts/processes.ts";
import { callContextOf } from "../src/guard/call-context.ts";
import { judge } from "../src/guard/judge.ts";
import { defaultPolicy } from "../src/settings/policy.ts";
import { type Comparison, median, onStage, type Stage } from "./stage.ts";

const PEER = inCheckout("node_modules/cc-safety-net/dist/bin/cc-safety-net.js");
const EVERYDAY = "git status --short && npm test 2>&1 | tail -20";
const RULES = "guard:\n  ask: [Bash(npm publish *)]\n  deny: [Read(./data/**)]\n";

/** The commands are only judged, never run. */
export function guard(rounds: number): Promise<Comparison[]> {
  return onStage(
    () => "",
    async (stage) => [inProcess(stage, rounds), ...asFileHook(stage, rounds)],
  );
}

function inProcess({ workspace, home, env, write }: Stage, rounds: number): Comparison {
  for (const file of ["src/a.ts", "docs/a.md", "dist/a.js", "package.json", ".env"]) write(file, "text\n");
  const commands = ["harmful", "harmless"]
    .flatMap((name) => readFileSync(inCheckout(`test/guard/${name}.txt`), "utf8").split("\n"))
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.replaceAll("⏎", "\n"));
  const terms = { context: callContextOf({ workspace, cwd: workspace, home, env }), policy: defaultPolicy() };
  const means = Array.from({ length: rounds }, () => {
    const start = performance.now();
    for (const command of commands) judge([{ kind: "run", command }], terms);
    return (performance.now() - start) / commands.length;
  });
  const work = `Judging a command in process, mean of ${commands.length}`;
  return { work, measured: median(means) * 1000, against: "the budget", baseline: 1000, unit: "µs", target: 1 };
}

function asFileHook(stage: Stage, rounds: number): Comparison[] {
  const { workspace: cwd, env } = stage;
  const cline = {
    hookName: "tool_call",
    taskId: "t",
    tool_call: { name: "run_commands", input: { commands: [EVERYDAY] } },
  };
  const claude = {
    hook_event_name: "PreToolUse",
    session_id: "t",
    cwd,
    tool_name: "Bash",
    tool_input: { command: EVERYDAY },
  };
  const withRules = join(stage.home, "with-rules");
  stage.write(join(withRules, "settings/crew.yaml"), RULES);
  const contenders = [
    { args: [stage.write(join(stage.home, "empty.js"), "")], payload: {}, stops: "" },
    { args: [PEER, "hook", "--coding-cli"], payload: claude, stops: '"deny"' },
    { args: [CREW, "hook", "PreToolUse"], payload: cline, stops: '"cancel":true' },
    { args: [CREW, "hook", "PreToolUse"], payload: cline, stops: '"cancel":true', data: { CLINE_DATA_DIR: withRules } },
  ].map(({ args, payload, stops, data }) => {
    const answer = (input: string) =>
      spawnSync(process.execPath, args, { cwd, env: { ...env, ...data }, input, encoding: "utf8" }).stdout;
    const input = JSON.stringify(payload);
    if (!answer(input.replace(EVERYDAY, "git reset --hard")).includes(stops))
      throw new Error(`${args[0]} is not guarding.`);
    return { start: () => answer(input), times: [] as number[] };
  });
  for (let round = 0; round < rounds * 6; round++) {
    for (const { start, times } of contenders) {
      const began = performance.now();
      start();
      times.push(performance.now() - began);
    }
  }
  const [bare = 0, peer = 0, ...ours] = contenders.map(({ times }) => median(times));
  return ours.map((time, index) => ({
    work: `The file hook${index > 0 ? " with rules in crew.yaml" : ""}, over a bare Node's ${bare.toFixed(0)} ms`,
    measured: time - bare,
    against: "cc-safety-net",
    baseline: peer - bare,
    unit: "ms",
    target: 0.5,
  }));
}
