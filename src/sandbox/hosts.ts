import { matchesDomainPatternWithPort } from "@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js";
import { canonicalizeHost } from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";

export function isListed(hosts: readonly string[], host: string, port: number): boolean {
  return hosts.some((entry) => matchesDomainPatternWithPort(canonicalizeHost(host) ?? host, port, entry));
}

/** As `sandbox.network` would list it. */
export const addressOf = (host: string, port: number) => `${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${port}`;
