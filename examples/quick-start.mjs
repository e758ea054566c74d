// The crew from the SDK, on the provider that Cline last used. It works in the present folder:
//   node path/to/examples/quick-start.mjs "Use subagents to investigate and refactor this repo."
import { fileURLToPath } from "node:url";
import { ClineCore, ProviderSettingsManager } from "@cline/core";

const provider = new ProviderSettingsManager().getLastUsedProviderConfig();
if (!provider) throw new Error("No provider is set up. Run `cline auth` first.");

const cline = await ClineCore.create({ backendMode: "local" });
try {
  const { result } = await cline.start({
    config: {
      providerId: provider.providerId,
      modelId: provider.modelId,
      cwd: process.cwd(),
      systemPrompt: "You are a coding assistant with access to subagents.",
      enableTools: true,
      enableSpawnAgent: false,
      enableAgentTeams: false,
    },
    // The package's folder. Cline ignores `config.pluginPaths`.
    localRuntime: { pluginPaths: [fileURLToPath(new URL("..", import.meta.url))] },
    prompt: process.argv[2] ?? "Use subagents to investigate this repo, and tell me how it is laid out.",
    // A one-shot is held until its children have reported.
    interactive: false,
  });
  console.log(result.text);
  process.exitCode = result.finishReason === "completed" ? 0 : 1;
} finally {
  await cline.dispose();
}
