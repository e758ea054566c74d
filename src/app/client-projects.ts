import { existsSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { defaultModel } from "../cline/files/default-model.ts";
import type { AppKind } from "../cline/files/parent-app.ts";
import type { Paths } from "../cline/files/paths.ts";
import type { ModelCaller } from "../crew/caller.ts";
import type { Crew } from "../crew/crew.ts";
import { subagentFinder } from "../crew/find-subagent.ts";
import { randomCode } from "../crew/run-id.ts";
import { Ledger } from "../ledger/ledger.ts";
import type { Run } from "../ledger/run.ts";
import { attempt } from "../system/attempt.ts";
import type { Environment } from "../system/environment.ts";
import { pathWithin } from "../system/path-within.ts";
import { isFolder } from "../system/read-file.ts";
import { clip } from "../text/clip.ts";
import type { ToolName } from "../tools/definitions.ts";
import { runTool } from "../tools/run-tool.ts";
import { repositoryRoot } from "../worktree/worktree.ts";
import { hostCrew } from "./host-crew.ts";
import { type OpenProject, openProject } from "./project.ts";

export interface ClientOptions {
  paths: Paths;
  env: Environment;
  onFault(error: unknown): void;
}

interface ClientProject {
  project: OpenProject;
  crew?: Crew;
}

/** The crews of one client. Whatever projects it names, they count as one conversation, under one budget. */
export class ClientProjects {
  readonly conversation = `mcp-${randomCode(10)}`;
  readonly #options: ClientOptions;
  readonly #projects = new Map<string, ClientProject>();
  readonly #app: () => AppKind;
  #ledger?: Ledger;

  /** `app` is known only once the client has connected. */
  constructor(options: ClientOptions, app: () => AppKind) {
    this.#app = app;
    this.#options = options;
  }

  /** This client's runs that are at work. */
  active(): Run[] {
    return this.#ledger?.runs.active().filter(({ conversation }) => conversation === this.conversation) ?? [];
  }

  /** Readies a call of `tool` in the project at `folder`. A launch needs a model. */
  async toolAt(tool: ToolName, isLaunch: boolean, folder: string, signal: AbortSignal) {
    const opened = await this.#projectAt(folder, isLaunch);
    const { project } = opened;
    const caller: ModelCaller = {
      conversation: this.conversation,
      planMode: false,
      receipt: randomCode(10),
      history() {
        throw new Error('context: "fork" needs the conversation, which an MCP server does not see.');
      },
      signal,
      runsOutliveAbort: true,
    };
    if (isLaunch) {
      const { providerId, modelId } = project.settings().defaults;
      caller.model = defaultModel(this.#options.paths, { providerId, modelId });
    }
    const context = {
      project,
      workflowCatalog: project.workflowCatalog,
      caller,
      crew: () => this.#crewOf(opened),
    };
    return (input: unknown, defaultWaitSeconds?: number) => runTool(tool, input, { ...context, defaultWaitSeconds });
  }

  /**
   * A folder of the project in which this client has a run, whichever project it has named since. A detached run's whole
   * id also works for a later client.
   */
  folderOf(name: unknown): string | undefined {
    const run = typeof name === "string" ? this.#runNamed(name) : undefined;
    if (run?.conversation !== this.conversation) return this.#detachedEarlier(name)?.workspace;
    return [...this.#projects].find(([, { project, crew }]) => crew && project.workspace === run.workspace)?.[0];
  }

  async close(): Promise<void> {
    await Promise.all([...this.#projects.values()].map(({ crew }) => crew?.dispose()));
    this.#ledger?.close();
  }

  #detachedEarlier(id: unknown): Run | undefined {
    if (typeof id !== "string" || !existsSync(this.#options.paths.ledger)) return undefined;
    this.#ledger ??= new Ledger(this.#options.paths);
    const run = this.#ledger.runs.find(id);
    return run?.conversation.startsWith("mcp-") && this.#ledger.runs.spec(id).detached ? run : undefined;
  }

  #runNamed(name: string): Run | undefined {
    // The tool says what is wrong with a name.
    return attempt(() => this.#ledger && subagentFinder(this.#ledger, "", this, { inAnyWorkspace: true })(name));
  }

  async #projectAt(folder: string, isForWork: boolean): Promise<ClientProject> {
    const { paths, env, onFault: log } = this.#options;
    if (!isAbsolute(folder) || !isFolder(folder))
      throw new Error(`workspace must be the absolute path of a folder, and "${clip(folder, 200)}" is not.`);
    const cwd = realpathSync(folder);
    // The guard is more lenient inside a workspace, so none may be that wide.
    if (isForWork && pathWithin(cwd, paths.home) !== undefined)
      throw new Error(`${cwd} is no project. Give the project's folder as workspace.`);
    if (!this.#projects.has(cwd)) {
      const workspace = await repositoryRoot(cwd, env).catch(() => cwd);
      this.#projects.set(
        cwd,
        this.#projects.get(cwd) ?? { project: openProject({ paths, env, log, cwd, workspace, app: this.#app() }) },
      );
    }
    return this.#projects.get(cwd) as ClientProject;
  }

  #crewOf(opened: ClientProject): Crew {
    this.#ledger ??= new Ledger(this.#options.paths);
    this.#ledger.recover();
    opened.crew ??= hostCrew({ conversation: this.conversation, project: opened.project, ledger: this.#ledger });
    return opened.crew;
  }
}
