import type { ProjectOptions } from "../app/project.ts";
import { workspaceAt } from "../app/workspace.ts";
import type { Paths } from "../cline/files/paths.ts";

export function currentWorkspace(): string {
  return workspaceAt(process.cwd(), process.env);
}

export function currentProject(paths: Paths): ProjectOptions {
  return { paths, env: process.env, cwd: process.cwd(), workspace: currentWorkspace() };
}
