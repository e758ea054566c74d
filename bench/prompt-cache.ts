import { join } from "node:path";
import { stringify } from "yaml";
import { CREW, runNode } from "../scripts/processes.ts";
import { USUAL_CACHE } from "../src/context/cache.ts";
import { call, type Script, type ScriptedProvider } from "../src/testing/index.ts";
import type { InputTokens } from "../src/testing/prompt-cache.ts";
import { type Comparison, onStage } from "./stage.ts";

const STEPS = 40;
const SIBLINGS = 8;
/** One provider for each format with a cache, and whether that cache needs marks and charges for a write. */
const MARKED = { anthropic: true, cline: true, "openai-native": false, gemini: false };

/** Nothing here is timed, so one round is enough. */
export async function promptCache(): Promise<Comparison[]> {
  const rows: Comparison[] = [];
  for (const [provider, isMarked] of Object.entries(MARKED) as [ScriptedProvider, boolean][])
    rows.push(await longChild(provider, isMarked), await siblings(provider, isMarked));
  return rows;
}

/** The ideal bill reads all of the request before from the cache, and pays for the rest once. */
async function longChild(provider: ScriptedProvider, isMarked: boolean): Promise<Comparison> {
  const { cached } = USUAL_CACHE;
  const written = isMarked ? USUAL_CACHE.written : 1;
  const requests: InputTokens[] = [];
  await play(provider, "long", ({ tokens }) => {
    const step = requests.push(tokens as InputTokens);
    return step > STEPS ? "Done." : call("read_files", { files: [{ path: fileOf(step - 1) }] });
  });
  let [measured, baseline, before] = [0, 0, 0];
  for (const { input, cacheRead, cacheWrite } of requests) {
    measured += cacheRead * cached + cacheWrite * written + (input - cacheRead - cacheWrite);
    baseline += before * cached + (input - before) * written;
    before = input;
  }
  const work = `The input of a ${STEPS}-step child on ${provider}`;
  return { work, measured, against: "the ideal bill", baseline, unit: "plain tokens", target: 1.15 };
}

/** Where no marks are needed no sibling waits, so one at a time is what shows how much they share. */
async function siblings(provider: ScriptedProvider, isMarked: boolean): Promise<Comparison> {
  const requests: InputTokens[] = [];
  const script: Script = ({ system, tokens }) => {
    if (system.startsWith("You are phantom"))
      return JSON.stringify({ files: Array.from({ length: SIBLINGS }, (_, index) => fileOf(index)) });
    requests.push(tokens as InputTokens);
    return { text: "It needs no change.", delayMs: isMarked ? 1000 : 0 };
  };
  await play(provider, "sweep", script, isMarked ? SIBLINGS : 1);
  const mean = (figure: (tokens: InputTokens) => number) =>
    requests.slice(1).reduce((sum, tokens) => sum + figure(tokens), 0) / (SIBLINGS - 1);
  return {
    work: `Not read from the cache, for each later one of ${SIBLINGS} worktree siblings on ${provider}`,
    measured: mean(({ input, cacheRead }) => input - cacheRead),
    against: "its first request",
    baseline: mean(({ input }) => input),
    unit: "tokens",
    target: 0.05,
  };
}

const fileOf = (index: number) => `src/file-${index}.txt`;

function play(provider: ScriptedProvider, workflow: string, script: Script, concurrency = 1): Promise<string> {
  return onStage(
    script,
    (stage) => {
      for (let index = 0; index < STEPS; index++)
        stage.write(fileOf(index), `One of the lines that file ${index} holds.\n`.repeat(80));
      const settings = join(stage.dataDir, "settings");
      stage.write(join(settings, "crew.yaml"), stringify({ models: "inherit", concurrency }));
      const steps = { read: { preset: "anvil", task: "{{input}}" } };
      stage.write(join(settings, "workflows/long.crew.yaml"), stringify({ steps }));
      return runNode([CREW, "run", "--workflow", workflow, "Replace old with new."], stage.workspace, stage.env);
    },
    { provider, promptCache: true, strict: true },
  );
}
