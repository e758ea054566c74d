import { resolve } from "node:path";
import { onlyTheUserCan } from "../../app/only-user.ts";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { ownSdk } from "../../cline/runner/own-sdk.ts";
import { say, warn } from "../terminal.ts";
import { readPackage } from "./install.ts";

const AFTER_INSTALL = `The tools that only look are auto-approved, unless you had a list of your own.
The extension's legacy engine approves them all while "Use MCP servers" is ticked.
Where Cline runs the plugin, it uses that, and the server offers it nothing.`;

export async function serve(paths: Paths, options: { workspace?: string; timeout?: number; unlessPlugin?: boolean }) {
  const { CrewServer } = await import("../../mcp/server.ts");
  const server = new CrewServer({
    paths,
    env: process.env,
    cwd: process.cwd(),
    version: String(readPackage(PACKAGE_ROOT).version),
    workspace: options.workspace && resolve(options.workspace),
    timeoutSeconds: options.timeout,
    unlessPlugin: options.unlessPlugin,
    onFault: warn,
  });
  const { promise: clientLeft, resolve: leave } = Promise.withResolvers();
  process.stdin.on("end", leave);
  process.stdout.on("error", leave);
  process.on("SIGTERM", leave).on("SIGINT", leave);
  if (process.stdin.isTTY) console.error("Waiting for an MCP client. To set Cline up as one: crew mcp install");
  await server.serve();
  await clientLeft;
  await server.close().catch(warn);
  process.exit();
}

export async function editSettings(paths: Paths, deed: "installServer" | "uninstallServer"): Promise<void> {
  onlyTheUserCan("change Cline's MCP settings");
  const edits = await (await import("../../mcp/install.ts"))[deed](await import(ownSdk()), paths, process.env);
  const done = deed === "installServer" ? "Added to" : "Removed from";
  for (const { file, fault } of edits) say(fault ? `${file} was left as it is: ${fault}` : `${done} ${file}`);
  if (edits.length === 0) say("Cline has no MCP settings.");
  if (edits.some(({ fault }) => fault)) process.exitCode = 1;
  else if (deed === "installServer") say(AFTER_INSTALL);
}
