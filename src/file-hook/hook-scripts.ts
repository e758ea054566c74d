import { quoted } from "../guard/shell/shell.ts";
import type { HookEvent } from "../settings/hook-events.ts";

export const MARK = "Written by `crew hooks install`.";
export const ADOPTED = "adopted-";

/** Absolute paths, because an editor's PATH often has neither. */
export interface Launcher {
  node: string;
  crew: string;
}

/** Cline runs the tool when a hook fails, so the script itself answers when crew cannot. */
function lastResort(event: HookEvent): string {
  const errorMessage = "The crew guard could not start. Run `crew hooks install` again, or `crew hooks uninstall`.";
  return JSON.stringify(event === "PreToolUse" ? { cancel: true, errorMessage } : { cancel: false });
}

export function posixScript(event: HookEvent, { node, crew }: Launcher): string {
  return `#!/bin/sh
# ${MARK} Changes here are lost at the next install.
node=${quoted(node)}
crew=${quoted(crew)}
[ -x "$node" ] || node=$(command -v node)
[ -f "$crew" ] || crew=$(command -v crew)
case $0 in */*) here=\${0%/*} ;; *) here=. ;; esac
set -- hook ${event}
[ -f "$here/${ADOPTED}${event}" ] && set -- "$@" --behind "$here/${ADOPTED}${event}"
if [ -n "$node" ] && [ -n "$crew" ] && reply=$("$node" "$crew" "$@") && [ -n "$reply" ]; then
  printf '%s\\n' "$reply"
else
  printf '%s\\n' ${quoted(lastResort(event))}
fi
exit 0
`;
}

export function powerShellScript(event: HookEvent, { node, crew }: Launcher): string {
  const literal = (text: string) => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  // Without the byte order mark, Windows PowerShell reads a script in the ANSI code page.
  return `\uFEFF# ${MARK} Changes here are lost at the next install.
$reply = $null
try {
  $OutputEncoding = [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false
  $node = ${literal(node)}
  if (-not (Test-Path -LiteralPath $node)) { $node = 'node' }
  $arguments = @(${literal(crew)}, 'hook', '${event}')
  $behind = Join-Path $PSScriptRoot '${ADOPTED}${event}.ps1'
  if (Test-Path -LiteralPath $behind) { $arguments += '--behind', $behind }
  $payload = (New-Object IO.StreamReader([Console]::OpenStandardInput(), $OutputEncoding)).ReadToEnd()
  $reply = $payload | & $node @arguments
  if ($LASTEXITCODE -ne 0) { $reply = $null }
} catch { $reply = $null }
if (-not $reply) { $reply = ${literal(lastResort(event))} }
[Console]::Out.WriteLine($reply)
exit 0
`;
}
