import { basename, join } from "node:path";
import type { ClientContext } from "@cline/shared";
import type { ParentApp } from "../../crew/child/approvals.ts";
import { quoted } from "../../guard/shell/shell.ts";
import type { Environment } from "../../system/environment.ts";
import { readAutoApproval } from "./auto-approval.ts";
import { PACKAGE_ROOT } from "./package.ts";
import { type Paths, resolvePaths } from "./paths.ts";

/** Absent: Cline's CLI, a program on its SDK, or the `crew` command. */
export type AppKind = "extension" | "mcp-client";

/** The JetBrains plugin runs the extension's code, on the same settings. */
const EXTENSION_CLIENT = /vscode|visual studio code|jetbrains/i;

export function appOfPlugin(client?: ClientContext): AppKind | undefined {
  return EXTENSION_CLIENT.test(`${client?.name} ${client?.platform}`) ? "extension" : undefined;
}

export function openParentApp(paths: Paths, env: Environment, kind?: AppKind): ParentApp {
  return {
    isExtension: kind === "extension",
    crewCommand: kind && crewCommand(paths),
    autoApproval: () => readAutoApproval(paths, env),
  };
}

/** Installing the plugin puts nothing on the PATH, and the user's terminal need not have the editor's variables. */
function crewCommand({ home, data }: Paths): string {
  const script = join(PACKAGE_ROOT, "bin", "crew.mjs");
  // The one form that both cmd and PowerShell take.
  if (process.platform === "win32") return `node "${script}"`;
  const node = basename(process.execPath) === "node" ? process.execPath : "node";
  const variables = data === resolvePaths({ HOME: home }).data ? [] : ["env", `CLINE_DATA_DIR=${data}`];
  return [...variables, node, script].map(quoted).join(" ");
}
