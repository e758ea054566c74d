import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Client } from "@temporalio/client";
import type { Paths } from "../cline/files/paths.ts";
import { randomCode } from "../crew/run-id.ts";
import type { Settings, WorkerSettings } from "../settings/schema.ts";
import { within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { readTextFile } from "../system/read-file.ts";
import { printable } from "../text/clip.ts";
import { factsIn, ownVersion, type WorkerFacts } from "./protocol.ts";
import { loadSdk } from "./sdk.ts";

const PATIENCE_MS = 8_000;
/** The server may hand a workflow's step to a worker that has just been cut off, and gives it to another after this. */
export const STEP_TIMEOUT_MS = 3_000;
const MAX_KEY_BYTES = 64 * 1024;
/** A live worker asks for work at least once a minute. The server lists a dead one for five. */
const SEEN_WITHIN_MS = 75_000;
const WORKFLOW_QUEUE = 1;
/** The status codes of gRPC. */
const [NOT_FOUND, PERMISSION_DENIED, UNAUTHENTICATED] = [5, 7, 16];

export interface Machine {
  paths: Paths;
  env: Environment;
}

export function requireWorkerSettings({ workers }: Settings, { settings }: Paths): WorkerSettings {
  if (workers) return workers;
  throw new Error(
    `Workers are not set up. Add this to ${resolve(settings, "crew.yaml")}:\n  workers: { address: "HOST:7233", gitRemote: "URL of a repository for the crew" }`,
  );
}

/** The variables have the names that Temporal's own tools read. A relative path starts at the settings' folder. */
export function connectionOptions({ address, apiKeyFile, tls }: WorkerSettings, { paths, env }: Machine) {
  const files = typeof tls === "object" ? tls : {};
  function read<T>(key: string, path: string | undefined, reader: (path: string) => T): T | undefined {
    if (!path?.trim()) return undefined;
    try {
      return reader(resolve(paths.settings, path.trim().replace(/^~(?=[/\\])/, paths.home)));
    } catch (error) {
      throw new Error(`The ${key} for Temporal cannot be read: ${messageOf(error)}`);
    }
  }
  const bytes = (key: string, path?: string) => read(key, path, (file) => readFileSync(file));
  const apiKey =
    env.TEMPORAL_API_KEY?.trim() || read("API key", apiKeyFile, (file) => readTextFile(file, MAX_KEY_BYTES).trim());
  const ca = bytes("authority's certificate", env.TEMPORAL_TLS_SERVER_CA_CERT_PATH || files.caFile);
  const crt = bytes("client certificate", env.TEMPORAL_TLS_CLIENT_CERT_PATH || files.certFile);
  const key = bytes("client key", env.TEMPORAL_TLS_CLIENT_KEY_PATH || files.keyFile);
  if (!crt !== !key) throw new Error("A client certificate for Temporal needs its key, and a key its certificate.");
  const serverName = env.TEMPORAL_TLS_SERVER_NAME?.trim() || files.serverName;
  const isSecure = tls !== false && Boolean(tls || apiKey || ca || crt || /^(1|true)$/i.test(env.TEMPORAL_TLS ?? ""));
  const clientCertPair = crt && key && { crt, key };
  return {
    address,
    apiKey: apiKey || undefined,
    tls: isSecure && { serverRootCACertificate: ca, clientCertPair, serverNameOverride: serverName },
  };
}

/** The Temporal server, as a client sees it. */
export class Server {
  readonly client: Client;
  readonly settings: WorkerSettings;

  /** Nothing is sent until the first call. */
  constructor(settings: WorkerSettings, machine: Machine) {
    const { Client, Connection } = loadSdk("client", machine.paths);
    // gRPC would otherwise wait up to two minutes between tries, long after a restarted server is back.
    const channelArgs = { "grpc.max_reconnect_backoff_ms": 1000 };
    const connection = Connection.lazy({ ...connectionOptions(settings, machine), channelArgs, interceptors: [] });
    this.client = new Client({ connection, namespace: settings.namespace });
    this.settings = settings;
  }

  /** Gives a call its time, and a fault its cause in the user's terms. */
  async ask<T>(call: () => Promise<T>, ms = PATIENCE_MS): Promise<T> {
    try {
      return await within(ms, this.client.connection.withDeadline(Date.now() + ms, call));
    } catch (error) {
      throw new Error(this.#explain(error), { cause: error });
    }
  }

  /** Those that have lately asked for work. One may have died since. */
  async listedWorkers(): Promise<WorkerFacts[]> {
    const { namespace, taskQueue } = this.settings;
    const { pollers } = await this.ask(async () => {
      await this.client.workflowService.describeNamespace({ namespace });
      const request = { namespace, taskQueue: { name: taskQueue }, taskQueueType: WORKFLOW_QUEUE };
      return this.client.workflowService.describeTaskQueue(request);
    });
    const seen = pollers.map(({ identity, lastAccessTime }) => ({
      facts: factsIn(identity ?? ""),
      at: Number(lastAccessTime?.seconds) * 1000,
    }));
    // The server's clock may differ from this one.
    const latest = Math.max(...seen.map(({ at }) => at));
    const recent = seen.flatMap(({ facts, at }) => (facts && latest - at < SEEN_WITHIN_MS ? { facts, at } : []));
    return [...new Map(recent.sort((a, b) => a.at - b.at).map(({ facts }) => [facts.name, facts])).values()];
  }

  /** Throws unless a worker answers, and all have this version. */
  async liveWorkers(): Promise<WorkerFacts[]> {
    const { address, taskQueue } = this.settings;
    const workers = await this.listedWorkers();
    const others = workers.filter(({ version }) => version !== ownVersion());
    if (others.length > 0) {
      const names = others.map(({ name, version }) => `${name} has ${version}`).join(", ");
      throw new Error(
        printable(
          `A worker has another version of cline-crew: ${names}, and this machine has ${ownVersion()}. Install the same version on all of them. A worker that was killed stays listed for about a minute.`,
        ),
      );
    }
    if (workers.length > 0 && (await this.#isServed())) return workers;
    throw new Error(`No worker serves the queue "${taskQueue}" at ${address}. Start one with: crew worker`);
  }

  async #isServed(): Promise<boolean> {
    const options = { workflowId: `crew/ping/${randomCode(10)}`, taskQueue: this.settings.taskQueue };
    const ping = await this.ask(() =>
      this.client.workflow.start("crewPing", {
        ...options,
        workflowExecutionTimeout: PATIENCE_MS,
        workflowTaskTimeout: STEP_TIMEOUT_MS,
      }),
    );
    return this.ask(() => ping.result()).then(
      () => true,
      () => false,
    );
  }

  close(): Promise<void> {
    return this.client.connection.close();
  }

  #explain(error: unknown): string {
    const { address, namespace } = this.settings;
    let root = error as Error & { code?: number; details?: string };
    while (root.cause instanceof Error) root = root.cause;
    const detail = printable(root.details || messageOf(root)).replace(/\s*Resolution note:.*/s, "");
    if (root.code === UNAUTHENTICATED || root.code === PERMISSION_DENIED)
      return `The Temporal server at ${address} refused the key (${detail}). Check workers.apiKeyFile or TEMPORAL_API_KEY, and the namespace "${namespace}".`;
    if (root.code === NOT_FOUND && /namespace/i.test(detail))
      return `The Temporal server at ${address} has no namespace "${namespace}". Check workers.namespace in crew.yaml.`;
    return `The Temporal server at ${address} does not answer (${detail}). Check that it runs, and workers.address and workers.tls in crew.yaml.`;
  }
}
