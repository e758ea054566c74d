import { CHILD_MARK, type Environment } from "../system/environment.ts";

/** One of these is set in any command that Cline's CLI or one of our children runs, and in the extension's terminals. */
const AGENT_MARKS = [CHILD_MARK, "CLINE_CONNECTOR_CLI_LAUNCH", "CLINE_ACTIVE"];

/** Throws where an agent started this process. An `env` of the caller's can add a mark, and never hides one. */
export function onlyTheUserCan(deed: string, env: Environment = {}): void {
  if (AGENT_MARKS.some((name) => process.env[name] || env[name]))
    throw new Error(
      `Only the user can ${deed}, and this command was started from inside Cline. Use a terminal of your own.`,
    );
}
