import type { Message } from "../context/messages.ts";
import type { ModelCaller } from "../crew/caller.ts";
import type { Child } from "../crew/child/child.ts";
import type { Crew } from "../crew/crew.ts";
import type { Project } from "../crew/project.ts";
import type { WorkflowCatalog } from "../workflow/definition/catalog.ts";
import type { InputOf, ToolName } from "./definitions.ts";

export interface ToolContext {
  caller: ModelCaller;
  project: Project;
  workflowCatalog: WorkflowCatalog;
  /** Opens the ledger, so only the tools that need it call this. */
  crew(): Crew;
  /** The caller's whole conversation, as Cline saves it. Absent where the host does not show it. */
  transcript?(): readonly Message[];
  /** Set when the caller is a child. */
  child?: Child;
  /** How long a wait lasts when the call does not say. Absent: until the children end. */
  defaultWaitSeconds?: number;
  /** No wait lasts longer, whatever the call says. */
  longestWaitSeconds?: number;
}

export type Handlers<Name extends ToolName> = {
  [N in Name]: (input: InputOf<N>, context: ToolContext) => object | Promise<object>;
};
