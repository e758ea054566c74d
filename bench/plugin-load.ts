import { join } from "node:path";
import { inCheckout } from "../scripts/processes.ts";
import { BOOTSTRAP } from "../src/vscode/inspect.ts";
import { timeLoading } from "../src/vscode/probe.ts";
import { type Comparison, interleave, onStage } from "./stage.ts";

const LIMIT_MS = 4_000;

/** Loads both entries as the editor extension does, which is the host with the lowest limit. */
export function pluginLoad(rounds: number): Promise<Comparison[]> {
  return onStage(
    () => "",
    async (stage) => {
      await stage.install();
      const ours = ["crew.ts", "guard.js"].map((file) => join(stage.home, ".cline/plugins/cline-crew/plugin", file));
      const empty = ["first.ts", "second.js"].map((file) =>
        stage.write(
          join(stage.home, "empty", file),
          `export default { name: "${file}", manifest: { capabilities: ["tools"] }, setup() {} };`,
        ),
      );
      const bootstrap = inCheckout(`node_modules/@cline/core/dist/plugin-runtime/${BOOTSTRAP}`);
      const host = { node: process.execPath, env: { ...stage.env, JITI_FS_CACHE: "false" } };
      const medianOf = await interleave(rounds, {
        ours: () => timeLoading(bootstrap, ours, host),
        empty: () => timeLoading(bootstrap, empty, host),
      });
      const figure = { work: "Loading both entries", measured: medianOf("ours", (ms) => ms), unit: "ms" };
      return [
        { ...figure, against: "two empty plugins", baseline: medianOf("empty", (ms) => ms) },
        { ...figure, against: "the extension's limit", baseline: LIMIT_MS, target: 0.5 },
      ];
    },
  );
}
