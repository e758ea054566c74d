import type { Paths } from "../../cline/files/paths.ts";
import { checkPlugin } from "../../doctor/plugins/check-plugin.ts";
import { currentWorkspace } from "../workspace.ts";
import { sayFindings } from "./findings.ts";

export async function checkCommand(
  paths: Paths,
  dir: string,
  options: { provider?: string; model?: string; json: boolean },
): Promise<void> {
  const project = { paths, env: process.env, workspace: currentWorkspace(), cwd: process.cwd() };
  sayFindings(await checkPlugin(dir, project, { providerId: options.provider, modelId: options.model }), options.json);
}
