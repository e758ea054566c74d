import { join } from "node:path";
import { openSandbox } from "../src/app/open-sandbox.ts";
import { resolvePaths } from "../src/cline/files/paths.ts";
import type { RunSpec } from "../src/ledger/spec.ts";
import { DEFAULT_SETTINGS, type Settings } from "../src/settings/schema.ts";
import { type Shell, systemShell } from "../src/shell/shell.ts";
import { type Comparison, interleave, onStage, type Stage } from "./stage.ts";

const BUDGET_MS = 100;
const FILES = 30_000;
/** More than the search for secret files looks at. */
const HOME_FILES = 10_000;
/** That search reads these, to see whether they set a token. */
const SETTINGS_FILES = 2_000;

const KINDS = [
  { name: "a builder", isReadOnly: false, network: undefined },
  { name: "a builder with a list of hosts", isReadOnly: false, network: [] },
  { name: "a read-only shell", isReadOnly: true, network: undefined },
];

/** What the sandbox adds to the command `true`, from the call of `Shell.run` to its result. */
export function sandbox(rounds: number): Promise<Comparison[]> {
  return onStage(
    () => "",
    async (stage) => {
      const small = await addedTimes(stage, rounds, "an empty repository");
      const spread = (index: number) => `p${index % 30}/m${index % 1000}/f${index}.ts`;
      for (let index = 0; index < FILES; index++) stage.write(spread(index), "");
      for (let index = 0; index < HOME_FILES; index++) stage.write(join(stage.home, spread(index)), "");
      for (let index = 0; index < SETTINGS_FILES; index++)
        stage.write(
          join(stage.home, `.config/app${index % 50}/f${index}.json`),
          JSON.stringify({ a: "b".repeat(2000) }),
        );
      stage.git("add", ".");
      stage.git("commit", "--quiet", "--message=Fill");
      return [...small, ...(await addedTimes(stage, rounds, `${FILES} files`))];
    },
  );
}

async function addedTimes({ workspace, env }: Stage, rounds: number, size: string): Promise<Comparison[]> {
  const offered = openSandbox({ workspace, cwd: workspace, env, paths: resolvePaths(env) });
  const obstacle = offered.obstacle(true);
  if (obstacle) throw new Error(`There is no sandbox here, because ${obstacle.cause}. ${obstacle.fix}`);
  const options = { cwd: workspace, env, timeoutSeconds: 60, maxOutputChars: 1000, owners: [workspace] };
  async function time(shell: Shell): Promise<number> {
    const began = performance.now();
    const { code, output } = await shell.run("true", { ...options, signal: new AbortController().signal });
    if (code !== 0) throw new Error(`The command failed: ${output}`);
    return performance.now() - began;
  }

  const comparisons: Comparison[] = [];
  for (const { name, isReadOnly, network } of KINDS) {
    const settings: Settings = { ...DEFAULT_SETTINGS, sandbox: { mode: "on", write: [], network } };
    const shell = offered.shell({ runId: name, spec: {} as RunSpec, settings }, isReadOnly);
    const medianOf = await interleave(rounds * 4, {
      plain: () => time(systemShell()),
      first: () => time(shell),
      later: async () => {
        const ms = await time(shell);
        offered.release(name);
        // The sandbox ends meanwhile, so that the next command starts another.
        await new Promise((resolve) => setTimeout(resolve, 200));
        return ms;
      },
    });
    for (const which of ["later", "first"] as const)
      comparisons.push({
        work: `Added to a ${which} command of ${name}, in ${size}`,
        measured: medianOf(which, (ms) => ms) - medianOf("plain", (ms) => ms),
        against: "the budget",
        baseline: BUDGET_MS,
        unit: "ms",
        target: 1,
      });
  }
  return comparisons;
}
