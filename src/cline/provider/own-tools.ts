import type { AgentModelRequest } from "@cline/shared";
import { type Access, isDenied } from "../../catalog/access.ts";

/**
 * Takes out of a request the provider's own tools, such as `web_search`, that `access` does not allow. Cline adds them
 * outside its tool policies and gives a hook no way to answer with others, so the session's own list is changed.
 */
export function withholdProviderTools({ modelTools = [] }: AgentModelRequest, access: Access): void {
  const allowed = modelTools.filter(({ name }) => access.tools?.includes(name) !== false && !isDenied(name, access));
  (modelTools as unknown[]).splice(0, modelTools.length, ...allowed);
}
