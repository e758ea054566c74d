import { realpathSync } from "node:fs";
import { openGuard } from "../app/open-guard.ts";
import type { ProjectOptions } from "../app/project.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { Guard, GuardDecision } from "../guard/guard.ts";
import { messageOf } from "../system/errors.ts";
import { printable } from "../text/clip.ts";

/** The guard for one session's own calls. */
export class ParentGuard {
  readonly #guard: Guard;
  readonly #session: string;
  readonly #workspace: string;

  constructor({ paths, env, workspace, cwd }: ProjectOptions, session: string) {
    this.#session = session;
    this.#workspace = realpathSync(workspace);
    this.#guard = openGuard("plugin", { paths, env, workspace: this.#workspace, cwd: realpathSync(cwd) });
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
