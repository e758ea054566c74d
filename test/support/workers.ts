import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { startNode } from "../../scripts/processes.ts";
import { startTemporal } from "../../scripts/temporal.ts";
import { createScratchHome } from "../../src/testing/index.ts";
import { COMPILE_CACHE } from "./host.ts";
import { endProcessesIn, until } from "./world.ts";

/** A Temporal server and a git remote, which the world's own settings name. Workers get homes of their own. */
export async function createFleet(world) {
  const folder = mkdtempSync(join(tmpdir(), "crew-fleet-"));
  const gitRemote = join(folder, "remote.git");
  execFileSync("git", ["init", "-q", "--bare", gitRemote], { env: world.env });
  const server = await startTemporal(folder);
  world.onClose(() => server.kill().then(() => rmSync(folder, { recursive: true, force: true })));
  const settings = { address: server.address, gitRemote, lostAfterSeconds: 8 };
  const configure = (more = {}, workers = {}) => world.settings({ workers: { ...settings, ...workers }, ...more });
  configure();

  return {
    folder,
    server,
    settings,
    configure,
    refs: () => world.git("ls-remote", gitRemote).trim(),

    /** `prefix` is a command that it runs under. `packages` stands for those that the user has added. Its model sees its name as the key. */
    async worker(
      name,
      {
        slots = 2,
        own = {},
        workers = {},
        env = {},
        origin = world.model.origin,
        prefix = [],
        bin = world.crewBin,
        packages,
      } = {},
    ) {
      const home = await createScratchHome(origin);
      home.setProviders({
        "openai-compatible": { apiKey: `key-of-${name}`, model: "scripted", baseUrl: `${origin}/v1` },
      });
      home.write(join(home.dataDir, "settings/crew.yaml"), stringify({ workers: { ...settings, ...workers }, ...own }));
      if (packages)
        symlinkSync(
          packages,
          join(
            dirname(home.write(join(home.dataDir, "plugins/subagents/temporal/package.json"), "{}")),
            "node_modules",
          ),
        );
      const args = [bin, "worker", "--name", name, "--slots", String(slots)];
      const { child, done } = startNode(
        args,
        home.home,
        { ...home.env, NODE_COMPILE_CACHE: COMPILE_CACHE, ...env },
        prefix,
      );
      world.onClose(() => endProcessesIn(home.home).then(() => home.remove()));
      let said = "";
      child.stdout.on("data", (text) => (said += text));
      const ended = await Promise.race([
        done,
        until(() => said.includes("serves the queue") || child.exitCode !== null).then(() => {}),
      ]);
      if (ended || child.exitCode !== null) throw new Error((await done).output);
      return { home, child, done, said: () => said };
    },
  };
}

/** Which worker sent the request. Nothing for the coordinator's own. */
export const workerOf = ({ headers }) => /key-of-(.+)/.exec(headers.authorization)?.[1];
export const itemOf = ({ prompts }) => /Your item: (\S+)/.exec(prompts[0])[1];
