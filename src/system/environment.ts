export type Environment = Readonly<Record<string, string | undefined>>;

export const IS_WINDOWS = process.platform === "win32";

/**
 * In the environment of all that a child, a check or `prepare` starts, so that none of it passes for the user. In a
 * command its value lists the command's owners.
 */
export const CHILD_MARK = "CLINE_CREW_CHILD_OF";

/** They outrank git's files of settings, for every git that is started with this environment. */
export function withGitSettings(env: Environment, settings: Record<string, string>): Environment {
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  const added = Object.entries(settings).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${count + index}`, key],
    [`GIT_CONFIG_VALUE_${count + index}`, value],
  ]);
  return { ...env, ...Object.fromEntries(added), GIT_CONFIG_COUNT: `${count + Object.keys(settings).length}` };
}
