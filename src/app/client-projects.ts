import { existsSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { defaultModel, modelInEditor } from "../cline/files/default-model.ts";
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
import { ClientRecords } from "./client-records.ts";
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
  conversation = `mcp-${randomCode(10)}`;
  /** The project that the client last gave in a call. */
  lastNamed?: string;
  readonly #options: ClientOptions;
  readonly #projects = new Map<string, ClientProject>();
  readonly #app: () => AppKind;
  #ledger?: Ledger;
  #isClosing = false;
  #records?: ClientRecords;
  /** The projects in which an earlier server may have left work cut off. */
  #toResume: string[] = [];

  /** `app` is known only once the client has connected. */
  constructor(options: ClientOptions, app: () => AppKind) {
    this.#app = app;
    this.#options = options;
  }

  /**
   * Call it once, before the first tool. Where the client has restarted its server, the conversation goes on: `always`,
   * only if a result is `owed` to it, or `never`, for a client that starts a server for each of its conversations.
   */
  async takeOver(client: string, when: "always" | "owed" | "never"): Promise<void> {
    this.#records = new ClientRecords(this.#options.paths.mcpClients, client);
    if (when === "never") return;
    const earlier = await this.#records.takePredecessor(
      ({ conversation }) => when === "always" || Boolean(this.#storedLedger()?.notices.hasOutstanding(conversation)),
    );
    if (!earlier) return;
    ({ conversation: this.conversation, lastNamed: this.lastNamed, folders: this.#toResume } = earlier);
    this.#remember();
    this.#storedLedger();
  }

  /** Restarts what the end of the earlier server cut off, and returns those runs. */
  async resume(): Promise<Run[]> {
    if (this.#toResume.length === 0) return [];
    const opened = await Promise.all(this.#toResume.filter(isFolder).map((it) => this.#projectAt(it, false)));
    const crews = opened.map((it) => this.#crewOf(it));
    this.#toResume = [];
    const cutOff = this.#ledger?.runs.toAutoResume(this.conversation) ?? [];
    for (const crew of crews) crew.resume(({ workspace }) => workspace === crew.project.workspace);
    this.#remember();
    return this.active().filter(({ id, parentId }) => !parentId && cutOff.some((run) => run.id === id));
  }

  /** The runs whose results nobody has read, because their server ended with its client. Absent `folder`: anywhere. */
  async abandoned(folder?: string): Promise<Run[]> {
    const conversations = this.#records?.abandoned() ?? [];
    const ledger = conversations.length > 0 ? this.#storedLedger() : undefined;
    if (!ledger) return [];
    const workspace = folder && (await this.#projectAt(folder, false)).project.workspace;
    return conversations
      .flatMap((id) => ledger.notices.outstanding(id).flatMap(({ runId }) => ledger.runs.find(runId) ?? []))
      .filter((run) => conversations.includes(run.conversation) && run.workspace === (workspace ?? run.workspace));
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
      const [{ paths }, asked] = [this.#options, { providerId, modelId }];
      caller.model = project.parentApp.isExtension
        ? await modelInEditor(paths, asked, project.models)
        : defaultModel(paths, asked);
    }
    const context = {
      project,
      workflowCatalog: project.workflowCatalog,
      caller,
      crew: () => this.#crewOf(opened),
    };
    return (input: unknown, defaultWaitSeconds?: number) =>
      runTool(tool, input, { ...context, defaultWaitSeconds }).finally(() => this.#remember());
  }

  /**
   * A folder of the project in which this client has a run, whichever project it has named since. The whole id of a run
   * that was detached, or that this client's earlier server left, works too.
   */
  folderOf(name: unknown): string | undefined {
    if (typeof name !== "string") return undefined;
    const run = this.#runNamed(name);
    if (run?.conversation !== this.conversation) return this.#leftEarlier(name)?.workspace;
    const opened = [...this.#projects].find(([, { project, crew }]) => crew && project.workspace === run.workspace);
    return opened?.[0] ?? run.workspace;
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    this.#remember();
    await Promise.all([...this.#projects.values()].map(({ crew }) => crew?.dispose()));
    this.#ledger?.close();
  }

  #leftEarlier(id: string): Run | undefined {
    const ledger = this.#storedLedger();
    const run = ledger?.runs.find(id);
    if (!run?.conversation.startsWith("mcp-")) return undefined;
    return ledger?.runs.spec(id).detached || this.#records?.abandoned().includes(run.conversation) ? run : undefined;
  }

  /** After every call, because a server can be killed without notice. */
  #remember(): void {
    const opened = [...this.#projects].filter(([, { crew }]) => crew);
    const folders = [...new Set([...this.#toResume, ...opened.map(([folder]) => folder)])];
    const { conversation, lastNamed } = this;
    this.#records?.save({ conversation, lastNamed, folders, isClosing: this.#isClosing });
    for (const [, { crew }] of opened) attempt(() => crew?.setAutoResume(true));
  }

  /** With no dead process's run shown as active. Nothing where no run was ever started. */
  #storedLedger(): Ledger | undefined {
    if (existsSync(this.#options.paths.ledger)) this.#ledger ??= new Ledger(this.#options.paths);
    this.#ledger?.recover();
    return this.#ledger;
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
