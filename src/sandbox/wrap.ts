import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { getApplySeccompBinaryPath } from "@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js";
import { wrapCommandWithSandboxLinux } from "@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js";
import { folderEntriesOf } from "../guard/listing.ts";
import { exists, isBelow, isFolder } from "../guard/paths.ts";
import { systemProgram } from "./availability.ts";
import type { SandboxPlace, SandboxPolicy } from "./place.ts";
import type { HostProxy } from "./proxy.ts";
import type { FileRules } from "./rules.ts";
import { settingsWithoutCredentials } from "./tool-settings.ts";

export interface Wrapping {
  place: SandboxPlace;
  policy: SandboxPolicy;
  rules: FileRules;
  /** The sandbox's own, which it can read and no other sandbox can. */
  folder: string;
  proxy?: HostProxy;
}

/**
 * The command line that runs `command` in bubblewrap. The library's `SandboxManager` has one configuration for the whole
 * process, and searches the process's working folder for each command, so this calls the function beneath it.
 */
export function wrap(command: string, wrapping: Wrapping): Promise<string> {
  const { place, policy, rules, folder, proxy } = wrapping;
  // The library would go on without it.
  if (policy.isReadOnly && !getApplySeccompBinaryPath())
    throw new Error("the package lacks its filter for Unix sockets. Install cline-crew again.");
  const { readOnly, hidden, sharedGit } = rules;
  const write = rules.write.filter(exists);
  const kept = readOnly.filter((path) => exists(path) && write.some((at) => at === path || isBelow(path, at)));
  // `denyWithinAllow` would also close what is writable further in. A denied folder that is allowed back does not.
  const layers = [...new Set([...kept, sharedGit ?? []].flat())].filter((path) =>
    write.some((at) => isBelow(at, path)),
  );
  const islands = write.filter((at) => isFolder(at) && layers.some((layer) => isBelow(at, layer)));
  return wrapCommandWithSandboxLinux({
    command,
    binShell: "/bin/bash",
    bwrapPath: systemProgram("bwrap", place.env),
    socatPath: systemProgram("socat", place.env),
    writeConfig: {
      allowOnly: write,
      denyWithinAllow: kept.filter((path) => !layers.includes(path)),
      // Leaves out the library's own list, for each missing file of which it would put an empty one in the workspace.
      allowByDefault: true,
    },
    readConfig: {
      denyOnly: [...layers, ...islands, place.sandboxes, ...hidden.filter((path) => !isFolder(path))],
      allowWithinDeny: [...layers.flatMap((path) => (path === sharedGit ? partsOf(path) : path)), folder],
    },
    maskedFileBinds: standIns(wrapping),
    // Build tools talk to their own helpers through these.
    allowAllUnixSockets: !policy.isReadOnly,
    needsNetworkRestriction: policy.isReadOnly || policy.hosts !== undefined,
    httpSocketPath: proxy?.socket,
    socksSocketPath: proxy?.socket,
    proxyAuthToken: proxy?.token,
  });
}

/**
 * Git locks `packed-refs` to end a rebase or a cherry-pick, even in a worktree. With only its parts mounted, the folder
 * itself is in memory and takes the lock. The library cannot bring back a link.
 */
function partsOf(gitFolder: string): string[] {
  const entries = folderEntriesOf(gitFolder).filter(({ name }) => !/\.(lock|new|pid)$/.test(name));
  if (entries.some((entry) => entry.isSymbolicLink())) return [gitFolder];
  return entries.filter((entry) => entry.isFile() || entry.isDirectory()).map(({ name }) => join(gitFolder, name));
}

/** What is seen in place of hidden things. The library's own stand-in for a folder would let a write seem to succeed. */
function standIns({ place, rules: { hidden, shown, excludes }, folder }: Wrapping) {
  const folders = hidden.filter(isFolder).flatMap((realPath, index) => {
    const fakePath = join(folder, `empty-${index}`);
    const inner = shown.filter((path) => dirname(path) === realPath);
    for (const name of ["", ...inner.map((path) => basename(path))]) mkdirSync(join(fakePath, name));
    return [{ realPath, fakePath }, ...inner.map((path) => ({ realPath: path, fakePath: path }))];
  });
  const files = [...settingsWithoutCredentials(place.home, hidden), ...(excludes ? [excludes] : [])];
  return folders.concat(
    files.map(({ file, text }, index) => {
      const fakePath = join(folder, `file-${index}`);
      writeFileSync(fakePath, text);
      return { realPath: file, fakePath };
    }),
  );
}
