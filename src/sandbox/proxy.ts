import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import { resolveParentProxy } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { createResolvedAddressGuard } from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";
import type { Environment } from "../system/environment.ts";
import { addressOf, isListed } from "./hosts.ts";

/** Where the library offers the proxy inside a sandbox. */
const INNER_PORT = 3128;
const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

/** One sandbox's only way out. */
export interface HostProxy {
  folder: string;
  socket: string;
  token: string;
  /** Shell lines for the sandbox, which lead the listed parts of the user's loopback through the proxy. */
  setUp: string;
  close(): void;
}

export async function startProxy(
  hosts: string[],
  env: Environment,
  onRefused: (address: string) => void,
): Promise<HostProxy> {
  // A socket's path must be short, and the library does not quote it.
  const folder = mkdtempSync("/tmp/crew-proxy-");
  const [socket, token] = [join(folder, "socket"), randomUUID()];
  const server = createHttpProxyServer({
    proxyAuthToken: token,
    filter(port, host, _socket, _command, explain) {
      if (isListed(hosts, host, port)) return true;
      explain?.("the crew sandbox does not list this host");
      onRefused(addressOf(host, port));
      return false;
    },
    lookupFor: createResolvedAddressGuard({ allowedDomains: hosts }).lookupFor,
    parentProxy: resolveParentProxy({
      http: env.HTTP_PROXY ?? env.http_proxy ?? "",
      https: env.HTTPS_PROXY ?? env.https_proxy,
      noProxy: env.NO_PROXY ?? env.no_proxy ?? "",
    }),
  });
  await once(server.listen(socket), "listening");
  server.unref();
  return { folder, socket, token, setUp: loopbackSetUp(hosts, token), close: () => void server.close() };
}

/** A sandbox has a loopback of its own. A listed port is offered there too, so that any client reaches it. */
function loopbackSetUp(hosts: string[], token: string): string {
  const direct = LOOPBACK.filter((name) => !hosts.includes(name) && !hosts.includes(`[${name}]`));
  const forwarded = hosts.flatMap((entry) => {
    const port = Number(/^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(entry)?.[1]);
    if (!port) return [];
    const listening = `:${port.toString(16).toUpperCase().padStart(4, "0")} 00000000:0000 0A`;
    return `socat TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr PROXY:127.0.0.1:${entry},proxyport=${INNER_PORT},proxyauth=srt:${token} &
until [[ $(</proc/net/tcp) == *'${listening}'* ]] || ! kill -0 $!; do sleep 0.01; done`;
  });
  // Every Node 22 process would warn that its use of a proxy is new, and older ones reject the flag against one warning.
  const forNode = "NODE_USE_ENV_PROXY=1 NODE_NO_WARNINGS=1";
  return [`export NO_PROXY=${direct} no_proxy=${direct} ${forNode}`, ...forwarded].join("\n");
}
