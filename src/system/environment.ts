export type Environment = Readonly<Record<string, string | undefined>>;

export const IS_WINDOWS = process.platform === "win32";

/**
 * In the environment of all that a child, a check or `prepare` starts, so that none of it passes for the user. In a
 * command its value lists the command's owners.
 */
export const CHILD_MARK = "CLINE_CREW_CHILD_OF";
