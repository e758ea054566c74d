import { fileURLToPath } from "node:url";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { type ClientOptions, ClientProjects } from "../app/client-projects.ts";
import { CLINE_CLIENTS, clineTimeoutSeconds } from "../cline/files/mcp-settings.ts";
import { isPluginInstalled } from "../cline/files/our-copies.ts";
import { PACKAGE_NAME } from "../cline/files/package.ts";
import { LAUNCHES, WAIT_ROUND } from "../cline/messages/tool-names.ts";
import { CHILD_MARK } from "../system/environment.ts";
import { clip, oneLine } from "../text/clip.ts";
import type { ToolName } from "../tools/definitions.ts";
import { failure } from "../tools/run-tool.ts";
import { editorsRunPlugins } from "../vscode/runs-plugins.ts";
import { abandonedNews, isEmptyWait, resumedNews } from "./earlier-work.ts";
import { INSTRUCTIONS, MCP_TOOLS, NOTHING_IS_PUSHED, offer } from "./offer.ts";
import { replyFor } from "./reply.ts";

/** The default of the official SDK's client, and of Cline's. */
const USUAL_TIMEOUT_SECONDS = 60;
const PROGRESS_MS = 1_000;

export interface ServeOptions extends ClientOptions {
  version: string;
  cwd: string;
  /** Absent: the call's, else the client's first root, else `cwd`. */
  workspace?: string;
  /** How long the client lets a call take. */
  timeoutSeconds?: number;
  unlessPlugin?: boolean;
}

type Input = Record<string, unknown>;

/** The crew's tools for one MCP client, over standard input and output. */
export class CrewServer {
  readonly #options: ServeOptions;
  readonly #server: Server;
  readonly #clientProjects: ClientProjects;
  #tookOver?: Promise<void>;
  #editorHasPlugin?: Promise<boolean>;
  #hasToldOfAbandoned = false;
  #waits = 0;

  constructor(options: ServeOptions) {
    this.#options = options;
    this.#clientProjects = new ClientProjects(options, () =>
      this.#client === CLINE_CLIENTS.extension ? "extension" : "mcp-client",
    );
    const abilities = { capabilities: { tools: {} }, instructions: INSTRUCTIONS };
    this.#server = new Server({ name: PACKAGE_NAME, version: options.version }, abilities);
    this.#server.setRequestHandler(ListToolsRequestSchema, async () => ({
      tools: (await this.#standsAside()) ? [] : offer(this.#workspaceRule()),
    }));
    this.#server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
      const name = MCP_TOOLS.find((known) => known === params.name);
      if (!name || (await this.#standsAside()))
        throw new McpError(ErrorCode.InvalidParams, `Unknown tool: ${clip(params.name, 80)}`);
      const progressToken = params._meta?.progressToken;
      let progress = 0;
      const report = async () => {
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++progress, message: this.#activity() };
        await sendNotification({ method: "notifications/progress", params });
      };
      const timer = setInterval(() => report().catch(options.onFault), PROGRESS_MS);
      const result = await this.#call(name, params.arguments ?? {}, signal).catch(failure);
      clearInterval(timer);
      return replyFor(this.#server.getClientVersion(), result);
    });
  }

  serve(): Promise<void> {
    return this.#server.connect(new StdioServerTransport());
  }

  async close(): Promise<void> {
    await this.#server.close();
    await this.#clientProjects.close();
  }

  get #client(): string | undefined {
    return this.#server.getClientVersion()?.name;
  }

  /** A subagent that reached a crew of its own would escape its limits, and Cline with the plugin has these tools. */
  async #standsAside(): Promise<boolean> {
    const { env, paths, cwd, unlessPlugin } = this.#options;
    if (env[CHILD_MARK]) return true;
    if (!unlessPlugin) return false;
    if (this.#client === CLINE_CLIENTS.sdk) return isPluginInstalled(paths, cwd);
    if (this.#client !== CLINE_CLIENTS.extension) return false;
    // Decided once: the extension keeps the list of tools that it was first given.
    this.#editorHasPlugin ??= isPluginInstalled(paths, cwd) ? editorsRunPlugins(paths, env) : Promise.resolve(false);
    return this.#editorHasPlugin;
  }

  /** The extension has one server for each window, and Cline's SDK one for each session. */
  #takeOver(): Promise<void> {
    const when =
      this.#client === CLINE_CLIENTS.extension ? "always" : this.#client === CLINE_CLIENTS.sdk ? "never" : "owed";
    const client = [this.#client, this.#options.workspace].join(" ");
    this.#tookOver ??= this.#clientProjects.takeOver(client, when).catch(this.#options.onFault);
    return this.#tookOver;
  }

  /** The extension starts its servers wherever the editor was started, and tells them no root. */
  #workspaceRule(): Parameters<typeof offer>[0] {
    if (this.#options.workspace) return "fixed";
    return this.#client === CLINE_CLIENTS.extension ? "required" : "optional";
  }

  async #call(name: ToolName, { workspace, ...input }: Input, signal: AbortSignal): Promise<object> {
    await this.#takeOver();
    const named = typeof workspace === "string" && workspace.trim() ? workspace.trim() : undefined;
    if (LAUNCHES.includes(name) && this.#workspaceRule() === "required" && !(named ?? this.#clientProjects.lastNamed))
      throw new Error("workspace is required: the absolute path of your project.");
    const runName = input.sessionId ?? (Array.isArray(input.sessionIds) ? input.sessionIds[0] : undefined);
    const known =
      this.#options.workspace ?? this.#clientProjects.folderOf(runName) ?? named ?? this.#clientProjects.lastNamed;
    const folder = known ?? (await this.#root()) ?? this.#options.cwd;
    const run = await this.#clientProjects.toolAt(name, LAUNCHES.includes(name), folder, signal);
    this.#clientProjects.lastNamed = named ?? this.#clientProjects.lastNamed;
    if (name !== "wait_subagents") {
      const result = await run(input);
      const isUnderWay = "status" in result && /^(queued|running)$/.test(String(result.status));
      return isUnderWay && name !== "get_subagent" && !("detached" in result)
        ? { ...result, next: NOTHING_IS_PUSHED }
        : result;
    }

    const resumed = resumedNews(await this.#clientProjects.resume());
    const result = { ...(await this.#wait(run, input)), ...resumed };
    if (this.#hasToldOfAbandoned || !isEmptyWait(result)) return result;
    this.#hasToldOfAbandoned = true;
    const isProjectKnown = known !== undefined || this.#workspaceRule() !== "required";
    return { ...result, ...abandonedNews(await this.#clientProjects.abandoned(isProjectKnown ? folder : undefined)) };
  }

  async #wait(run: (input: Input, defaultSeconds: number) => Promise<object>, input: Input): Promise<object> {
    const longest = this.#longestWait();
    const timeoutSeconds = Number(input.timeoutSeconds ?? Infinity) > longest ? longest : input.timeoutSeconds;
    const result = await run({ ...input, timeoutSeconds }, longest);
    if (!("status" in result) || result.status !== "timeout") return result;
    // Cline ends a run that repeats one identical call.
    return { ...result, next: `Nothing is lost. Call wait_subagents again, with ${WAIT_ROUND}: ${++this.#waits}.` };
  }

  /** A result that came after the client had given up would be lost, and few clients restart their clock on progress. */
  #longestWait(): number {
    const { timeoutSeconds, paths, env } = this.#options;
    const isCline = Object.values(CLINE_CLIENTS).includes(this.#client ?? "");
    const limit = timeoutSeconds ?? (isCline ? clineTimeoutSeconds(paths, env) : undefined) ?? USUAL_TIMEOUT_SECONDS;
    return limit - Math.min(10, limit / 3);
  }

  async #root(): Promise<string | undefined> {
    if (!this.#server.getClientCapabilities()?.roots) return undefined;
    const { roots } = await this.#server.listRoots(undefined, { timeout: 5_000 }).catch(() => ({ roots: [] }));
    return roots[0] && fileURLToPath(roots[0].uri);
  }

  #activity(): string {
    const active = this.#clientProjects.active();
    const doings = active.slice(0, 5).map(({ label, status, progress }) => `${label}: ${progress.activity ?? status}`);
    return oneLine(`${active.length} active. ${doings.join("; ")}`, 400);
  }
}
