import type { CallToolResult, Implementation } from "@modelcontextprotocol/sdk/types.js";
import { CLINE_CLIENTS } from "../cline/files/mcp-settings.ts";
import { proseOf } from "../crew/delivery/prose.ts";

/** The first release of the extension whose way of showing a reply is known. */
const KNOWN_FROM = 4;

/**
 * A result in the form that its client can use. Cline's SDK and the extension's `next` engine show the whole reply as
 * JSON, so JSON within it would be escaped twice. The legacy engine shows only its text.
 */
export function replyFor(client: Implementation | undefined, result: object): CallToolResult {
  // A run that failed is news, not a fault of the call.
  const isError = "error" in result && !("status" in result);
  if (client?.name === CLINE_CLIENTS.sdk) return { content: [], structuredContent: { ...result }, isError };
  const isShownToUser = client?.name === CLINE_CLIENTS.extension && Number.parseInt(client.version, 10) >= KNOWN_FROM;
  return { content: [{ type: "text", text: isShownToUser ? proseOf(result) : JSON.stringify(result) }], isError };
}
