import type * as Core from "@cline/core";
import type { Turn } from "../../crew/child/runner.ts";
import { within } from "../../system/deadline.ts";
import { messageOf } from "../../system/errors.ts";

export type Sdk = typeof Core;

const CONNECT_MS = 5_000;

/**
 * `auto` means local. A hub lists its sessions in `cline history` and hides their HTTP traffic from us, and Cline's own
 * `auto` would start a daemon.
 */
export function isLocal({ backend }: Turn): boolean {
  return backend === "auto" || backend === "local";
}

/** A connection for one turn, so that a hub which was restarted since the last is simply found again. */
export async function connectToHub(sdk: Sdk, { backend, remote, runId }: Turn): Promise<Core.ClineCore> {
  const endpoint = backend === "hub" ? await sdk.resolveCompatibleLocalHubUrl() : remote.url;
  if (!endpoint) {
    throw new Error(
      backend === "hub"
        ? "The hub backend needs a running Cline hub. Start one with `cline hub start`, or use the local backend."
        : "The remote backend needs remote.url in crew.yaml, or CLINE_SUBAGENTS_REMOTE_URL.",
    );
  }
  const url = URL.parse(endpoint);
  if (!url || !/^wss?:$/.test(url.protocol)) throw new Error("The remote hub's URL must look like ws://host:port/hub.");
  const core = await sdk.ClineCore.create(
    backend === "hub"
      ? { backendMode: "hub", hub: { endpoint } }
      : { backendMode: "remote", remote: { endpoint, authToken: remote.token } },
  );
  try {
    // The connection is lazy: any question makes it.
    await within(CONNECT_MS, core.get(runId));
    return core;
  } catch (error) {
    core.dispose().catch(() => {});
    throw new Error(`The Cline hub at ${url.host} is unreachable or refused the token: ${messageOf(error)}`);
  }
}

export async function startLocal(sdk: Sdk, scratchDir: string): Promise<Core.ClineCore> {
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
