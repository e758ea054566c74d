import type { Catalog } from "../catalog/catalog.ts";
import type { HandoffStore } from "../handoff/store.ts";
import type { Shell } from "../shell/shell.ts";
import type { Environment } from "../system/environment.ts";
import type { ParentApp } from "./child/approvals.ts";
import type { ModelCatalog } from "./models/catalog.ts";
import type { Providers } from "./models/choice.ts";
import type { ProjectSandbox } from "./sandboxing.ts";

/** Where a crew works. */
export interface Project {
  workspace: string;
  cwd: string;
  catalog: Catalog;
  handoffs(conversation: string): HandoffStore;
  providers(): Providers;
  models: ModelCatalog;
  parentApp: ParentApp;
  /** Whether this process is a `crew` command that nobody watches, as in a script. */
  hasNoTerminal?: boolean;
  /** Whether a saved history, as JSON, shows that the delivery with this receipt arrived. */
  historyHolds(json: string, receipt: string): boolean;
  /** For the crew's own git calls and commands. */
  env: Environment;
  /** Without a sandbox. A run's commands take theirs from `shellOf`. */
  shell: Shell;
  sandbox: ProjectSandbox;
  /** The folder that holds the worktrees. */
  worktrees: string;
}
