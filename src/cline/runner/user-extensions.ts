import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { StartSessionInput, UserInstructionConfigService } from "@cline/core";
import type { RuntimeConfigExtensionKind, WorkspaceInfo } from "@cline/shared";
import type { Turn } from "../../crew/child/runner.ts";
import { PACKAGE_NAME, PACKAGE_ROOT } from "../files/package.ts";
import { isLocal, type Sdk } from "./backend.ts";
import { Instructions } from "./instructions.ts";

/** Cline matches this against an entry's package, so it covers both of ours. */
export const WITHOUT_US = { [PACKAGE_NAME]: { enabled: false } };

const INSTRUCTIONS: RuntimeConfigExtensionKind[] = ["rules", "skills", "workflows"];
/** Learning the branch and commit takes four git processes and a pause, and only hooks are told them. */
const INFO_LASTS_MS = 10_000;
const NO_FOLDER = join(PACKAGE_ROOT, "no-such-folder");
/** Even a git that cannot start costs a fork, which stalls every thread. With a NUL in its folder it is not tried. */
const NO_PATH = `${NO_FOLDER}\0`;

/** The parts of a session's input that bring in the user's rules, skills, hooks and plugins. */
export interface Extensions {
  workspaceRoot: string;
  localRuntime: StartSessionInput["localRuntime"];
}

interface Loaded {
  userInstructionService: UserInstructionConfigService;
  hasOtherPlugins: boolean;
}

/** Looks at the user's set-up once for all the sessions that run at the same time. */
export class UserExtensions {
  readonly #sdk: Sdk;
  readonly #instructions: Instructions;
  #shared?: Promise<Loaded>;
  #users = 0;
  #info?: { value: Promise<WorkspaceInfo>; at: number };

  constructor(sdk: Sdk) {
    this.#sdk = sdk;
    this.#instructions = new Instructions(sdk);
  }

  async use<T>(turn: Turn, work: (extensions: Extensions) => Promise<T>): Promise<T> {
    this.#users++;
    this.#shared ??= this.#load(turn.workspace);
    try {
      return await work(await this.#extensions(turn, await this.#shared));
    } catch (error) {
      // The reader may be what failed, and it remembers a failed start.
      this.#instructions.distrust();
      throw error;
    } finally {
      if (--this.#users === 0) this.#shared = undefined;
    }
  }

  #workspaceInfo(workspace: string): Promise<WorkspaceInfo> {
    if (!this.#info || Date.now() - this.#info.at > INFO_LASTS_MS)
      this.#info = { value: this.#sdk.generateWorkspaceInfo(workspace), at: Date.now() };
    return this.#info.value;
  }

  async #extensions(turn: Turn, loaded: Loaded): Promise<Extensions> {
    const { workspace, cwd, runId } = turn;
    const { userInstructionService, hasOtherPlugins } = loaded;
    if (hasOtherPlugins || !isLocal(turn)) {
      const configExtensions: RuntimeConfigExtensionKind[] = [...INSTRUCTIONS, "hooks", "plugins"];
      return { workspaceRoot: workspace, localRuntime: { userInstructionService, configExtensions } };
    }
    // Cline asks git about the root four times a session, and waits 50 ms for one answer. With no plugins to find
    // there, it can be given a root that fails at once, and be handed what it would have learned.
    const place = { cwd, workspacePath: workspace, rootSessionId: runId };
    const hasHooks = this.#sdk.createHookConfigFileExtension(place) !== undefined;
    const workspaceInfo = hasHooks
      ? await this.#workspaceInfo(workspace)
      : { rootPath: workspace, hint: basename(workspace) };
    const hooks = hasHooks && this.#sdk.createHookConfigFileExtension({ ...place, workspaceInfo });
    return {
      // An @ makes Cline list the root's files, and that must find nothing rather than throw.
      workspaceRoot: turn.prompt.includes("@") ? NO_FOLDER : NO_PATH,
      localRuntime: {
        userInstructionService,
        configExtensions: INSTRUCTIONS,
        extensions: hooks ? [hooks] : [],
        extensionContext: { workspace: { ...workspaceInfo, cwd } },
      },
    };
  }

  async #load(workspacePath: string): Promise<Loaded> {
    const sdk = this.#sdk;
    const plugins = sdk.resolveAgentPluginPaths({ workspacePath });
    const ours = plugins.filter((path) => sdk.getPluginDisplayName(path, dirname(dirname(path))) === PACKAGE_NAME);
    const hasOtherPlugins =
      plugins.length > ours.length || sdk.resolveAgentPluginSearchPaths().some((path) => existsSync(path));
    // Cline starts a worker to learn an entry's name before it can skip it. Have it do so once, not once per child.
    const registry = sdk.getProcessPluginRegistry();
    if (hasOtherPlugins)
      await registry.preload({ pluginPaths: ours.filter((path) => registry.get(path).length === 0) });

    const skills = sdk.resolvePluginSkillDirectoriesFromPaths(plugins.filter((path) => !ours.includes(path)));
    return {
      hasOtherPlugins,
      userInstructionService: this.#instructions.current(workspacePath, hasOtherPlugins, skills),
    };
  }
}
