import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { locate, parseYaml } from "../formats/yaml.ts";
import type { Environment } from "../system/environment.ts";
import { readTextFile } from "../system/read-file.ts";
import { tighterSandbox } from "./sandbox.ts";
import { BACKENDS, DEFAULT_SETTINGS, type Settings, type SettingsFile, settingsFile } from "./schema.ts";

const MAX_FILE_BYTES = 256 * 1024;

/** The choices that only ever make the crew more careful. */
const CAUTIOUS: Record<string, unknown> = { approvals: "ask", models: "inherit", foreignFolders: false };

export interface SettingsSources {
  globalFile: string;
  projectFiles: readonly string[];
  /** Asked of a project file. Absent: none is. */
  isTrusted?(file: string): boolean;
  env: Environment;
}

/** Every launch reads the files, and they seldom change. */
const parsed = new Map<string, { text: string; file: SettingsFile }>();

/** Throws on any fault: a mistyped cap must not pass for no cap. */
export function loadSettings({ globalFile, projectFiles, isTrusted, env }: SettingsSources): Settings {
  const fromUser = merged(DEFAULT_SETTINGS, crewSettingsIn(globalFile));
  const withProject = (base: Settings, path: string) =>
    isTrusted?.(path) ? merged(base, crewSettingsIn(path)) : tightenedBy(base, path);
  return withEnvironment(projectFiles.reduce(withProject, fromUser), env);
}

/** The guard reads its own two keys, because it must go on when a file is broken. */
function crewSettingsIn(path: string): SettingsFile {
  const { guard: _guard, hooks: _hooks, ...rest } = readSettingsFile(path);
  return rest;
}

export function readSettingsFile(path: string): SettingsFile {
  if (!existsSync(path)) return {};
  try {
    const text = readTextFile(path, MAX_FILE_BYTES);
    const known = parsed.get(path);
    const file = known?.text === text ? known.file : parseYaml(text, settingsFile);
    parsed.set(path, { text, file });
    return file;
  } catch (error) {
    throw new Error(locate(path, error));
  }
}

function merged(base: Settings, file: SettingsFile): Settings {
  const models = Object.entries(file.context?.models ?? {}).map(([id, it]) => [
    id,
    { ...base.context.models?.[id], ...it },
  ]);
  const isSameServer = (file.remote?.url ?? base.remote.url) === base.remote.url;
  return {
    ...base,
    ...file,
    limits: { ...base.limits, ...file.limits },
    // A token must not follow to another address.
    remote: { ...(isSameServer && base.remote), ...file.remote },
    providerConcurrency: { ...base.providerConcurrency, ...file.providerConcurrency },
    sandbox: { ...base.sandbox, ...file.sandbox },
    worktrees: { ...base.worktrees, ...file.worktrees },
    context: { ...base.context, ...file.context, models: { ...base.context.models, ...Object.fromEntries(models) } },
    conversation: { ...base.conversation, ...file.conversation },
    prices: { ...base.prices, ...file.prices },
    costCapChosen: {
      limits: base.costCapChosen.limits || file.limits?.maxCost !== undefined,
      conversation: base.costCapChosen.conversation || file.conversation?.maxCost !== undefined,
    },
  };
}

/** A cloned repository is not the user: it may lower numbers and choose the cautious options, and no more. */
function tightenedBy(base: Settings, path: string): Settings {
  const ignored = [...base.ignored];
  const ignore = (key: string) =>
    ignored.push(
      `${path}: "${key}" is ignored, because a project can only tighten the user's settings until \`crew trust\`.`,
    );
  function tighter(wanted: object, current: object, prefix = ""): object {
    const entries = Object.entries(wanted).flatMap(([key, value]): [string, unknown][] => {
      const now: unknown = Reflect.get(current, key);
      if (key === "limits" || key === "conversation") return [[key, tighter(value, now as object, `${key}.`)]];
      if (key === "sandbox") return [[key, tighterSandbox(value, base.sandbox, (part) => ignore(`sandbox.${part}`))]];
      const cautious = key === "fallbackModels" || CAUTIOUS[key] === value;
      if (cautious || isDeepStrictEqual(value, now) || (typeof now === "number" && value < now)) return [[key, value]];
      ignore(prefix + key);
      return [];
    });
    return Object.fromEntries(entries);
  }
  return { ...merged(base, tighter(crewSettingsIn(path), base)), ignored };
}

function withEnvironment(base: Settings, env: Environment): Settings {
  const variable = (name: string) => env[name]?.trim() || undefined;
  const mode = variable("CLINE_SUBAGENTS_BACKEND_MODE") ?? base.backend;
  const backend = BACKENDS.find((known) => known === mode.toLowerCase());
  if (!backend) throw new Error(`CLINE_SUBAGENTS_BACKEND_MODE is "${mode}". Use one of: ${BACKENDS.join(", ")}.`);
  return {
    ...base,
    backend,
    remote: {
      url: variable("CLINE_SUBAGENTS_REMOTE_URL") ?? base.remote.url,
      token: variable("CLINE_SUBAGENTS_REMOTE_TOKEN") ?? base.remote.token,
    },
    defaults: {
      providerId: variable("CLINE_SUBAGENT_PROVIDER_ID"),
      modelId: variable("CLINE_SUBAGENT_MODEL_ID"),
      preset: variable("CLINE_SUBAGENT_DEFAULT_PRESET") ?? base.defaults.preset,
      cwd: variable("CLINE_SUBAGENT_CWD"),
    },
  };
}
