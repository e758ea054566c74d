import type { Environment } from "../system/environment.ts";
import { absolute, isWithin, real } from "./paths.ts";

/** Where a call is made. */
export interface CallContext {
  workspace: string;
  cwd: string;
  home: string;
  temps: string[];
  /** The guard's own files and folders. */
  guarded: string[];
  env: Environment;
  /** Whether commands go to PowerShell or cmd. */
  isWindows: boolean;
}

export interface CallContextParts extends Pick<CallContext, "workspace" | "cwd" | "home" | "env"> {
  guarded?: readonly string[];
  isWindows?: boolean;
}

const TEMP_FOLDERS = ["/tmp", "/var/tmp", "/dev/shm", "/private/var/folders"];

export function callContextOf({ workspace, cwd, home, env, guarded = [], isWindows }: CallContextParts): CallContext {
  const settled = (path: string) => real(absolute("/", path));
  const temps = [...TEMP_FOLDERS, env.TMPDIR, env.TEMP, env.TMP].flatMap((path) => (path ? settled(path) : []));
  const [root, here, homeFolder] = [settled(workspace), settled(cwd), settled(home)];
  return {
    // A home that is itself a repository of dotfiles is not the project.
    workspace: isWithin(homeFolder, root) ? here : root,
    cwd: here,
    home: homeFolder,
    temps: temps.filter((path) => path !== "/" && path !== homeFolder),
    guarded: guarded.map(settled),
    env,
    isWindows: isWindows ?? process.platform === "win32",
  };
}

export type Zone = "workspace" | "temp" | "home" | "elsewhere";

/** The innermost of the known folders that holds `path`. A workspace that is the home, or holds it, earns nothing. */
export function zoneOf(path: string, { workspace, home, temps }: CallContext): Zone {
  const folders: [string, Zone][] = [
    [home, "home"],
    ...(workspace === "/" ? [] : [[workspace, "workspace"] as [string, Zone]]),
    ...temps.map((temp): [string, Zone] => [temp, "temp"]),
  ];
  const [innermost] = folders.filter(([folder]) => isWithin(path, folder)).sort(([a], [b]) => b.length - a.length);
  return innermost?.[1] ?? "elsewhere";
}

export const isScratch = (path: string, context: CallContext): boolean => zoneOf(path, context) === "temp";

export const isOutside = (path: string, context: CallContext): boolean =>
  ["home", "elsewhere"].includes(zoneOf(path, context));
