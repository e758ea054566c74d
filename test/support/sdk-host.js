// A host application on the real SDK. It is a process of its own, so that a test can set its environment and kill it.
import { createRequire, flushCompileCache } from "node:module";

// An editor loads the SDK as part of its extension's bundle.
const { EXTENSION, WIRING } = process.env;
const sdk = EXTENSION ? createRequire(import.meta.url)(EXTENSION) : await import("@cline/core");
const { ClineCore } = sdk;
const localRuntime = WIRING && (await (await import(WIRING)).localRuntimeFor(sdk));
const approvalMs = Number(process.env.APPROVE_AFTER_MS);
const core = await ClineCore.create({
  backendMode: "local",
  capabilities: {
    requestToolApproval: () => new Promise((resolve) => setTimeout(resolve, approvalMs, { approved: true })),
  },
});

process.on("message", async ({ id, method, args }) => {
  try {
    if (method === "start" && localRuntime) args[0].localRuntime = localRuntime;
    const value = method === "command" ? await core.pluginCommands.run(...args) : await core[method](...args);
    process.send({ id, value });
    // A host ends by a kill, and the SDK loads its providers late.
    flushCompileCache();
  } catch (error) {
    process.send({ id, error: String(error) });
  }
});
process.on("disconnect", () => process.exit());
flushCompileCache();
process.send({ id: 0 });
