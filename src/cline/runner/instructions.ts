import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { UserInstructionConfigService } from "@cline/core";
import type { Sdk } from "./backend.ts";

/** A search folder, a folder in it, and the files in that. */
const LEVELS = 3;

/**
 * Cline's reader of the user's rules, skills and workflows. A new one reads every file again, and a kept one misses new
 * folders and the last moment's edits. So one is kept for as long as no file has changed.
 */
export class Instructions {
  readonly #sdk: Sdk;
  #kept?: { service: UserInstructionConfigService; stamp?: string };

  constructor(sdk: Sdk) {
    this.#sdk = sdk;
  }

  /**
   * Ask only while no session uses the last answer, which this may stop. `pluginSkills` are the folders of other plugins'
   * skills. get_skill serves all the rest, and where Cline finds no skill it offers no tool of its own for them.
   */
  current(workspacePath: string, hasOtherPlugins: boolean, pluginSkills: string[]): UserInstructionConfigService {
    const sdk = this.#sdk;
    const places = [
      ...sdk.resolveRulesConfigSearchPaths(workspacePath),
      ...sdk.resolveWorkflowsConfigSearchPaths(workspacePath),
    ];
    // Those two bring files from folders that are not listed here.
    const stamp =
      hasOtherPlugins || hasManagedFolders(workspacePath)
        ? undefined
        : places.map((place) => stampOf(place, LEVELS)).join();
    if (stamp !== undefined && this.#kept?.stamp === stamp) return this.#kept.service;
    this.#kept?.service.stop();
    const service = sdk.createUserInstructionConfigService({
      skills: { workspacePath, directories: pluginSkills, includePluginSkills: false },
      rules: { workspacePath },
      workflows: { workspacePath },
    });
    this.#kept = { service, stamp };
    return service;
  }

  /** Has the next answer be a new reader. */
  distrust(): void {
    if (this.#kept) this.#kept.stamp = undefined;
  }
}

/** Cline also reads each folder of `.cline` that has this file. */
function hasManagedFolders(workspace: string): boolean {
  const folder = join(workspace, ".cline");
  try {
    return readdirSync(folder).some((name) => existsSync(join(folder, name, "managed.json")));
  } catch {
    return false;
  }
}

function stampOf(path: string, levels: number): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "";
    const inside = levels > 1 && stats.isDirectory() ? readdirSync(path) : [];
    return [
      path,
      stats.ino,
      stats.size,
      stats.ctimeMs,
      ...inside.map((name) => stampOf(join(path, name), levels - 1)),
    ].join();
  } catch {
    return "unreadable";
  }
}
