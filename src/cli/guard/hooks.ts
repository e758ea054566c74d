import { join } from "node:path";
import { onlyTheUserCan } from "../../app/only-user.ts";
import { globalHookFolders } from "../../cline/files/hook-discovery.ts";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { removeAgentsSection, writeAgentsSection } from "../../file-hook/agents-md.ts";
import { installHookFiles, uninstallHookFiles } from "../../file-hook/hook-files.ts";
import { say } from "../terminal.ts";
import { currentWorkspace } from "../workspace.ts";
import { guardHere } from "./guard.ts";

const RESTART =
  "Restart the editor if it is open. Until then Cline's extension does not run these hooks, and does not say so.";
const WHERE_REASONS_GO = 'Where the editor shows a block only as "Aborted", crew guard log gives the reason.';

const hooksFolders = (paths: Paths, global?: boolean) =>
  global ? globalHookFolders(paths, process.env) : [join(currentWorkspace(), ".clinerules", "hooks")];

export async function installHooks(
  paths: Paths,
  options: { global?: boolean; adopt?: boolean; agentsMd?: boolean },
): Promise<void> {
  const folders = hooksFolders(paths, options.global);
  const adopted = folders.flatMap((folder) =>
    installHookFiles({
      folder,
      node: process.execPath,
      crew: join(PACKAGE_ROOT, "bin", "crew.mjs"),
      isWindows: process.platform === "win32",
      adopt: options.adopt ?? false,
    }),
  );
  const policy = await guardHere(paths).policy();
  const workspace = currentWorkspace();
  if (options.agentsMd)
    writeAgentsSection(join(workspace, "AGENTS.md"), policy, join(workspace, ".cline", "crew.yaml"));
  const lines = [
    `Installed the hooks in ${folders.join(" and ")}.`,
    ...(options.global ? [RESTART] : []),
    WHERE_REASONS_GO,
    ...adopted.map((name) => `Your ${name} now runs behind crew's.`),
    ...(options.agentsMd ? ["AGENTS.md states the rules."] : []),
    ...policy.problems,
    ...policy.ignored,
  ];
  say(lines.join("\n"));
}

export function uninstallHooks(paths: Paths, global?: boolean): void {
  onlyTheUserCan("remove the hooks");
  const lines = hooksFolders(paths, global).flatMap((folder) => {
    const { removed, restored, stranded } = uninstallHookFiles(folder);
    return [
      removed.length > 0 ? `Removed the hooks from ${folder}.` : `Nothing to remove in ${folder}.`,
      ...restored.map((name) => `Your ${name} is back in its place.`),
      ...stranded.map((name) => `${name} was left, because another file has taken its place.`),
    ];
  });
  if (removeAgentsSection(join(currentWorkspace(), "AGENTS.md"))) lines.push("Removed the section from AGENTS.md.");
  say(lines.join("\n"));
}
