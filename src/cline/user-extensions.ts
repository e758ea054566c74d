import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { UserInstructionConfigService } from "@cline/core";
import type { RuntimeConfigExtensionKind } from "@cline/shared";
import type { Sdk } from "./backend.ts";
import { PACKAGE_NAME } from "./package.ts";

/** Cline matches this against an entry's package, so it covers both of ours. */
export const WITHOUT_US = { [PACKAGE_NAME]: { enabled: false } };

export interface Extensions {
  configExtensions: RuntimeConfigExtensionKind[];
  userInstructionService: UserInstructionConfigService;
}

/** The user's rules, skills, hooks and plugins, loaded once for all the sessions that run at the same time. */
export class UserExtensions {
  readonly #skillFolders: string[];
  #shared?: Promise<Extensions>;
  #users = 0;

  constructor(skillFolders: string[]) {
    this.#skillFolders = skillFolders;
  }

  async use<T>(sdk: Sdk, workspace: string, work: (extensions: Extensions) => Promise<T>): Promise<T> {
    this.#users++;
    this.#shared ??= this.#load(sdk, workspace);
    const shared = this.#shared;
    try {
      return await work(await shared);
    } finally {
      if (--this.#users === 0) {
        this.#shared = undefined;
        shared.then(({ userInstructionService }) => userInstructionService.stop()).catch(() => {});
      }
    }
  }

  async #load(sdk: Sdk, workspacePath: string): Promise<Extensions> {
    const directories = [...this.#skillFolders, ...sdk.resolveSkillsConfigSearchPaths(workspacePath)];
    const userInstructionService = sdk.createUserInstructionConfigService({
      skills: { workspacePath, directories, includePluginSkills: true },
      rules: { workspacePath },
      workflows: { workspacePath },
    });
    const always: RuntimeConfigExtensionKind[] = ["rules", "skills", "workflows", "hooks"];
    const plugins = sdk.resolveAgentPluginPaths({ workspacePath });
    const ours = plugins.filter((path) => sdk.getPluginDisplayName(path, dirname(dirname(path))) === PACKAGE_NAME);
    const hasOthers =
      plugins.length > ours.length || sdk.resolveAgentPluginSearchPaths().some((path) => existsSync(path));
    if (!hasOthers) return { userInstructionService, configExtensions: always };

    // Cline starts a worker to learn an entry's name before it can skip it. Have it do so once, not once per child.
    const registry = sdk.getProcessPluginRegistry();
    await registry.preload({ pluginPaths: ours.filter((path) => registry.get(path).length === 0) });
    return { userInstructionService, configExtensions: [...always, "plugins"] };
  }
}
