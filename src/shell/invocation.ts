import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Environment } from "../system/environment.ts";

/** How to start a command. Outside Windows it prints `endMark`, its exit code and a line break when it has ended. */
export interface Invocation {
  program: string;
  args: string[];
  variables: Record<string, string>;
}

/** The command travels in a variable, so it needs no quoting, and `pgrep -f` does not find it in the wrapper. */
const COMMAND = "CLINE_CREW_COMMAND";
export const RELAY = "cat - /dev/null";

/**
 * The output passes through a relay, which goes on reading when we no longer do. So a background process can print
 * after its call, and after this process. Descriptor 9 keeps the relay alive for one that prints elsewhere, and with
 * it a marked member in the process group. The traps are for a command that ends with `kill 0`: the relay ignores those
 * signals from its birth, and the command gets them back.
 */
const POSIX_WRAPPER = `
trap '' HUP INT TERM
{ trap : HUP INT TERM; set -- "$1" "$${COMMAND}"; unset ${COMMAND}; ("$0" -c -- "$2" 2>&1 9>&1); echo "$1$?"; } |
{ PATH=$PATH:/usr/bin:/bin; ${RELAY}; exec ${RELAY} >/dev/null; }`;

/** It holds no double quote, which Windows would take out of the argument. */
const POWERSHELL_WRAPPER = [
  "[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new()",
  "$ProgressPreference = 'SilentlyContinue'",
  `$line = $env:${COMMAND} + [Environment]::NewLine + 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }'`,
  `$env:${COMMAND} = $null`,
  "& ([ScriptBlock]::Create($line))",
].join("; ");

export function shellFor(platform: NodeJS.Platform, env: Environment): string {
  if (platform !== "win32") return existsSync("/bin/bash") ? "/bin/bash" : "sh";
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, "pwsh.exe")).find(existsSync) ?? "powershell.exe";
}

export function invocationOf(
  command: string,
  endMark: string,
  platform: NodeJS.Platform,
  env: Environment,
): Invocation {
  const program = shellFor(platform, env);
  // Windows' default policy would refuse `npm`, which PowerShell finds as npm.ps1.
  const args =
    platform === "win32"
      ? ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", POWERSHELL_WRAPPER]
      : ["-c", POSIX_WRAPPER, program, endMark];
  return { program, args, variables: { [COMMAND]: command } };
}

export const isWrapper = (commandLine: string) => commandLine === RELAY || commandLine.includes(`unset ${COMMAND};`);
