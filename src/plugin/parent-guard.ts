import { realpathSync } from "node:fs";
import { openGuard } from "../app/open-guard.ts";
import type { Paths } from "../cline/files/paths.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { Guard, GuardDecision } from "../guard/guard.ts";
import { messageOf } from "../system/errors.ts";
import { printable } from "../text/clip.ts";

export interface ScreenPlace {
  paths: Paths;
  session: string;
  workspace: string;
  cwd: string;
}

/** The guard for one session's own calls. */
export class ParentGuard {
  readonly #guard: Guard;
  readonly #session: string;
  readonly #workspace: string;

  constructor({ paths, session, workspace, cwd }: ScreenPlace) {
    this.#session = session;
    this.#workspace = realpathSync(workspace);
    this.#guard = openGuard("plugin", { paths, env: process.env, workspace: this.#workspace, cwd: realpathSync(cwd) });
  }

  check(tool: string, input: unknown, deadline: number): Promise<GuardDecision> {
    return this.#guard.screen({ session: this.#session, deadline, requests: () => requestsOf(tool, input) });
  }

  /** `/guard`, which only the user can type. */
  command(input: string): string {
    const [verb, id] = input.trim().split(/\s+/);
    try {
      return verb === "allow"
        ? printable(this.#guard.heldCalls.allow(this.#workspace, id))
        : "Usage: /guard allow [id]";
    } catch (error) {
      return printable(messageOf(error));
    }
  }
}
