import type { Paths } from "../../cline/files/paths.ts";
import { examine } from "../../doctor/doctor.ts";
import { currentWorkspace } from "../workspace.ts";
import { sayFindings } from "./findings.ts";

export async function doctorCommand(paths: Paths, options: { extensionsDir?: string; json: boolean }): Promise<void> {
  const project = { paths, env: process.env, workspace: currentWorkspace(), cwd: process.cwd() };
  sayFindings(await examine({ ...project, extensionsDir: options.extensionsDir }), options.json);
}
