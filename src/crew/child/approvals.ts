import { type Access, canChangeThings } from "../../catalog/access.ts";
import { accessOf, type RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import type { ToolCall } from "./runner.ts";

/** The program that the crew's caller runs in. */
export interface ParentApp {
  /** Whether it is Cline's editor extension. */
  isExtension: boolean;
  /** Present where the user has no `/crew`: how to run `crew` in a terminal, on the PATH or not. */
  crewCommand?: string;
  /** The extension's auto-approval settings as they are now. They bind its children wherever those go on. */
  autoApproval(): AutoApproval;
}

export interface AutoApproval {
  /** Whether the extension would make this call without asking. `folders` count as the workspace. */
  covers(call: Pick<ToolCall, "name" | "input">, cwd: string, folders: readonly string[]): boolean;
  /** The kinds of call, among those of `access`, that it asks about, such as "commands". */
  asksFor(access: Access): string[];
}

/** Rejects where a command that the crew itself runs for a child is not approved. */
export type PermitCommand = (command: string) => Promise<void>;

/** What a launch says about who approves the child's calls. */
export function accessNotes(spec: RunSpec, { approvals }: Settings, app: ParentApp): string[] {
  const access = accessOf(spec);
  const mayChange = canChangeThings(access);
  const kinds = spec.inExtension ? app.autoApproval().asksFor(access) : [];
  const asksAlways = mayChange && approvals === "ask";
  const despite = approvals === "auto" ? " `approvals: auto` does not override that." : "";
  return [
    canChangeThings(spec.access) && !mayChange && "It is read-only, because you are in plan mode.",
    asksAlways && "Each of its edits and commands waits for the user's approval.",
    kinds.length > 0 &&
      `These wait for the user's approval, as the extension's auto-approve settings say: ${kinds.join(", ")}.${despite}`,
    (asksAlways || kinds.length > 0) && app.crewCommand && `To approve, ${howToApprove(app.crewCommand, "ID")}`,
    mayChange &&
      !asksAlways &&
      kinds.length === 0 &&
      "Its edits and commands run without asking: approving the launch approves them.",
  ].filter((note) => typeof note === "string");
}

export function howToApprove(crewCommand: string, id: string): string {
  return `the user runs \`${crewCommand} approve ${id}\` (or deny) in a terminal of their own. With crew on the PATH: crew approve ${id}.`;
}
