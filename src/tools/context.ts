import type { Caller } from "../crew/caller.ts";
import type { Child } from "../crew/child.ts";
import type { Crew } from "../crew/crew.ts";
import type { Site } from "../crew/intake.ts";
import type { Library } from "../workflow/library.ts";
import type { InputOf, ToolName } from "./definitions.ts";

export interface ToolContext {
  caller: Caller;
  site: Site;
  library: Library;
  /** Opens the ledger, so only the tools that need it call this. */
  crew(): Crew;
  /** The caller's whole conversation, as Cline saves it. Absent where the host does not show it. */
  transcript?(): readonly unknown[];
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
