import { join } from "node:path";
import { inject } from "vitest";
import { createWorld } from "./world.ts";

/**
 * A world whose children run on the fake Runner, for the logic of `crew/` and `workflow/`. It needs no build and no
 * SDK. The ledger, git, the shell, the guard, the tools and the `crew` command are the real ones, and it is used as any
 * other world is:
 *
 *     const child = world.role(shell("echo x > a.txt"), STALL, "Done.");
 *     const parent = await (await startHost(world)).session();   // parent.run({ task: child.task }), host.kill()
 *     const run = world.crew(["run", "-w", "w"]);                // run.child.kill("SIGKILL"), then `--resume`
 */
export async function createFakeWorld() {
  const world = await createWorld({ install: false });
  const folder = inject("fakeFolder");
  const crewBin = join(folder, "crew.mjs");
  const compileCache = { NODE_COMPILE_CACHE: join(folder, "v8") };
  return Object.assign(world, {
    crewBin,
    fakeHost: { script: join(folder, "host.mjs"), env: compileCache },
    crew: (args, { env, ...options } = {}) =>
      world.exec(process.execPath, [crewBin, ...args], { ...options, env: { ...compileCache, ...env } }),
    cline: undefined,
  });
}
