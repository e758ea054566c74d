import { onlyLooks } from "../../catalog/access.ts";
import type { Order } from "../../ledger/orders.ts";
import type { FinalStatus, Run } from "../../ledger/run.ts";
import { accessOf, type RunSpec } from "../../ledger/spec.ts";
import type { Settings } from "../../settings/schema.ts";
import type { ParentApp } from "./approvals.ts";
import type { RunRecorder } from "./run-recorder.ts";
import type { Hold, ToolCall } from "./runner.ts";

interface Applicant {
  readonly run: Run;
  readonly spec: RunSpec;
  readonly settings: Settings;
  readonly recorder: RunRecorder;
  halt(status: FinalStatus, reason: string): void;
}

type AskUser = (text: string, seconds: number, isApproved: () => boolean) => Promise<Order | undefined>;

const DENIED = "The user denied this call. Do not try to reach the same end another way.";

/** Gets one child's calls approved, by the user's settings or by the user. */
export class CallApprover {
  readonly #child: Applicant;
  readonly #app: ParentApp;
  readonly #askUser: AskUser;

  constructor(child: Applicant, app: ParentApp, askUser: AskUser) {
    this.#child = child;
    this.#app = app;
    this.#askUser = askUser;
  }

  async objectionToChange(call: ToolCall, wasApproved = false): Promise<string | undefined> {
    const access = accessOf(this.#child.spec);
    // The parent may have gone into plan mode since the turn began, when this call was screened as a builder's.
    if (access.tools?.includes(call.name) === false || onlyLooks(call.name, access))
      return `You may not use ${call.name}.`;
    return wasApproved ? undefined : this.objectionToLook(call, this.#child.settings.approvals === "ask");
  }

  /** Waits, however long it takes, for the user's word on a call that the guard holds. */
  async objectionToHeld(call: ToolCall, hold: Hold): Promise<string | undefined> {
    const isApproved = (await this.#askUser(call.description, Infinity, hold.isGranted))?.kind === "approve";
    hold.answer(isApproved);
    return isApproved ? undefined : DENIED;
  }

  /** For a call that only the extension's settings can hold up, unless `asksAlways`. */
  async objectionToLook(call: ToolCall, asksAlways = false): Promise<string | undefined> {
    const child = this.#child;
    const isCovered = () => {
      const { inExtension, cwd, worktree } = child.spec;
      const folders = [child.run.workspace, ...(worktree ? [worktree.path] : [])];
      return !asksAlways && (!inExtension || this.#app.autoApproval().covers(call, cwd, folders));
    };
    if (isCovered()) return undefined;
    const seconds = child.spec.detached ? Infinity : child.settings.approvalTimeoutSeconds;
    const answer = await this.#askUser(call.description, seconds, isCovered);
    if (answer?.kind === "approve") return undefined;
    if (answer) return DENIED;
    // A step that went on without the call would pass for finished, and could not be resumed.
    if (child.spec.kind === "step")
      child.halt("failed", `Nobody approved its call within ${seconds} s: ${call.description}`);
    child.recorder.note("A call was denied because nobody approved it in time.");
    return `Denied: nobody approved this call within ${seconds} s. Do what you can without it, and report what is left.`;
  }
}
