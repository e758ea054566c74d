import type * as Core from "@cline/core";
import type { Turn } from "../crew/runner.ts";
import { messageOf } from "../text/errors.ts";

export type Sdk = typeof Core;
export type BackendChoice = Pick<Turn, "backend" | "remote">;

const CONNECT_MS = 5_000;

export interface Backend {
  core: Core.ClineCore;
  /** Whether sessions run in this process, where their HTTP traffic and commands can be watched. */
  isLocal: boolean;
}

/**
 * `auto` means local. A hub lists its sessions in `cline history` and hides their HTTP traffic from us, and Cline's own
 * `auto` would start a daemon.
 */
export async function connect(sdk: Sdk, { backend, remote }: BackendChoice, scratchDir: string): Promise<Backend> {
  if (backend === "auto" || backend === "local") return { core: await startLocal(sdk, scratchDir), isLocal: true };

  const endpoint = backend === "hub" ? await sdk.resolveCompatibleLocalHubUrl() : remote.url;
  if (!endpoint) {
    throw new Error(
      backend === "hub"
        ? "The hub backend needs a running Cline hub. Start one with `cline hub start`, or use the local backend."
        : "The remote backend needs remote.url in crew.yaml, or CLINE_SUBAGENTS_REMOTE_URL.",
    );
  }
  if (!/^(ws|http)s?:$/.test(URL.parse(endpoint)?.protocol ?? ""))
    throw new Error("The remote hub's URL must look like ws://host:port/hub.");
  const core = await sdk.ClineCore.create(
    backend === "hub"
      ? { backendMode: "hub", hub: { endpoint } }
      : { backendMode: "remote", remote: { endpoint, authToken: remote.token } },
  );
  let timer: NodeJS.Timeout | undefined;
  try {
    const silence = new Promise((_, reject) => {
      timer = setTimeout(reject, CONNECT_MS, new Error(`no answer in ${CONNECT_MS / 1000} s`));
    });
    // The connection is lazy: any question makes it.
    await Promise.race([core.get("crew_probe"), silence]);
    return { core, isLocal: false };
  } catch (error) {
    core.dispose().catch(() => {});
    throw new Error(
      `The Cline hub at ${new URL(endpoint).host} is unreachable or refused the token: ${messageOf(error)}`,
    );
  } finally {
    clearTimeout(timer);
  }
}

async function startLocal(sdk: Sdk, scratchDir: string): Promise<Core.ClineCore> {
  const core = await sdk.ClineCore.create({ backendMode: "local", sessionService: forgetfulStore(scratchDir) });
  // It runs git nine times a session, only to label the history entry that our sessions do not have.
  const { host } = core as unknown as { host?: { refreshActiveSessionGitMetadata?: () => Promise<void> } };
  if (host?.refreshActiveSessionGitMetadata) host.refreshActiveSessionGitMetadata = async () => {};
  return core;
}

/** The ledger keeps the children's transcripts, so Cline stores nothing of them and `cline history` stays the user's. */
function forgetfulStore(scratchDir: string): Core.ClineCoreOptions["sessionService"] {
  const answers: Record<PropertyKey, unknown> = { ensureSessionsDir: scratchDir, deleteSession: { deleted: true } };
  return new Proxy({}, { get: (_, method) => (method === "then" ? undefined : () => answers[method]) }) as never;
}
