// The least that a plugin can do to give each child a Cline session: no ledger, guard, preset, limit or wait tool.
import type { AgentExtension } from "@cline/shared";
import { PACKAGE_NAME } from "../src/cline/files/package.ts";
import { ThreadedRunner } from "../src/cline/runner/threaded-runner.ts";
import { bareTurn, IDLE } from "./bare-turn.ts";

export function createCrewPlugin({ resolveSdk }: { resolveSdk(): string }): AgentExtension {
  return {
    name: PACKAGE_NAME,
    manifest: { capabilities: ["tools"] },
    setup(api, { cwd = "", onDispose }) {
      const runner = new ThreadedRunner({
        resolveSdk,
        env: process.env,
        scratchDir: cwd,
        providersFile: "",
        learnedWindowsFile: "",
      });
      let started = 0;
      api.registerTool({
        name: "start_subagent",
        description: "Runs a session.",
        inputSchema: { type: "object" },
        executionMode: "parallel",
        async execute(input) {
          const end = await runner.run(
            bareTurn(started++, cwd, "You are a scout.", (input as { task: string }).task),
            IDLE,
          );
          return end.kind === "replied" ? end.text : { error: end };
        },
      });
      onDispose?.(() => runner.dispose());
    },
  };
}
