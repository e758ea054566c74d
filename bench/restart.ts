import { setTimeout as sleep } from "node:timers/promises";
import { CREW, runNode } from "../scripts/processes.ts";
import { type Comparison, interleave, onStage } from "./stage.ts";

/** How soon a detached run asks its model again after its host is killed, against how soon it first asks. */
export async function restart(rounds: number): Promise<Comparison[]> {
  const of = await interleave(rounds, { run: sample });
  const [measured, baseline] = [of("run", (it) => it.again), of("run", (it) => it.first)];
  return [{ work: "From a kill to the next request", measured, against: "crew run --detach", baseline, unit: "ms" }];
}

function sample() {
  const requestTimes: number[] = [];
  async function timeOfRequest(index: number): Promise<number> {
    for (const start = performance.now(); performance.now() - start < 60_000; await sleep(10))
      if (requestTimes[index]) return requestTimes[index];
    throw new Error("The detached run made no request.");
  }
  return onStage(
    () => (requestTimes.push(performance.now()) === 1 ? { fault: "stall" } : "Done."),
    async ({ workspace, env, write }) => {
      const crew = (...args: string[]) => runNode([CREW, ...args], workspace, env);
      write(".cline/workflows/one.crew.yaml", "steps: { edit: { preset: anvil, task: Edit a.txt. } }");
      const start = performance.now();
      await crew("run", "--detach", "--workflow", "one");
      const first = (await timeOfRequest(0)) - start;
      const pid = Number(/"pid": ?(\d+)/.exec(await crew("status", "--json"))?.[1]);
      if (!(pid > 1)) throw new Error("The detached run has no pid.");
      const killedAt = performance.now();
      process.kill(pid, "SIGKILL");
      const again = (await timeOfRequest(1)) - killedAt;
      await crew("attach");
      return { first, again };
    },
  );
}
