import { realpathSync } from "node:fs";
import { join } from "node:path";
import { openGuard } from "../app/open-guard.ts";
import { globalHookFolders } from "../cline/files/hook-discovery.ts";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import type { Paths } from "../cline/files/paths.ts";
import { removeAgentsSection, writeAgentsSection } from "../file-hook/agents-md.ts";
import { installHookFiles, uninstallHookFiles } from "../file-hook/hook-files.ts";
import { faultsOf } from "../guard/examples.ts";
import { describe } from "../guard/judge.ts";
import { counted } from "../text/figures.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { currentWorkspace } from "./workspace.ts";

const SHOWN_ACTIONS = 30;

export interface CommandOutput {
  text: string;
  failed?: boolean;
}

const guardHere = (paths: Paths) =>
  openGuard("hook", { paths, env: process.env, workspace: currentWorkspace(), cwd: realpathSync(process.cwd()) });

export async function explainCommand(paths: Paths, command: string, readOnlyShell: boolean): Promise<CommandOutput> {
  const guard = guardHere(paths);
  const policy = await guard.policy();
  const { objection, actions } = guard.judge(
    { session: "", readOnlyShell, requests: () => [{ kind: "run", command }] },
    policy,
  );
  const steps = [...new Set(actions.map(describe))];
  const lines = [
    objection
      ? `${objection.verdict} (${objection.rule}): ${objection.subject}\n${objection.reason}\nSafer: ${objection.safer}`
      : "allow",
    ...(steps.length > 0 ? ["", "It would:", ...steps.slice(0, SHOWN_ACTIONS).map((step) => `  ${step}`)] : []),
    ...(steps.length > SHOWN_ACTIONS ? [`  and ${steps.length - SHOWN_ACTIONS} more`] : []),
    ...[...policy.problems, ...policy.ignored].map((note) => `\nNote: ${note}`),
  ];
  return { text: lines.join("\n") };
}

export async function testCommand(paths: Paths): Promise<CommandOutput> {
  const guard = guardHere(paths);
  const policy = await guard.policy();
  const terms = { context: guard.context(policy), policy };
  const faults = policy.rules.flatMap((rule) =>
    faultsOf(rule, terms).map((fault) => `${rule.file}: ${rule.verdict} ${rule.rule}: ${fault}`),
  );
  const examples = policy.rules.flatMap(({ matches = [], misses = [] }) => [...matches, ...misses]).length;
  const failures = [...policy.problems, ...faults];
  const summary = `${counted(policy.rules.length, "rule")}, ${counted(examples, "example")}, ${counted(failures.length, "fault")}.`;
  return { text: [...failures, ...policy.ignored, summary].join("\n"), failed: failures.length > 0 };
}

export function allowCommand(paths: Paths, id?: string): CommandOutput {
  onlyTheUserCan("allow a call");
  return { text: guardHere(paths).heldCalls.allow(currentWorkspace(), id) };
}

export function guardLogCommand(
  paths: Paths,
  options: { limit: number; events: boolean; json: boolean; all: boolean },
): CommandOutput {
  const workspace = currentWorkspace();
  const entries = guardHere(paths)
    .log.read(options.events)
    .filter((entry) => options.all || entry.workspace === workspace)
    .slice(-options.limit);
  if (options.json) return { text: JSON.stringify(entries, null, 2) };
  const lines = entries.map(({ at, kind, by, rule, text }) =>
    [at.slice(0, 19), kind, by, rule, text].filter(Boolean).join("  "),
  );
  return { text: lines.join("\n") || `Nothing is recorded${options.all ? "" : " for this workspace"}.` };
}

const hooksFolders = (paths: Paths, global?: boolean) =>
  global ? globalHookFolders(paths, process.env) : [join(currentWorkspace(), ".clinerules", "hooks")];

export async function installHooks(
  paths: Paths,
  options: { global?: boolean; adopt?: boolean; agentsMd?: boolean },
): Promise<CommandOutput> {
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
    ...adopted.map((name) => `Your ${name} now runs behind crew's.`),
    ...(options.agentsMd ? ["AGENTS.md states the rules."] : []),
    ...policy.problems,
    ...policy.ignored,
  ];
  return { text: lines.join("\n") };
}

export function uninstallHooks(paths: Paths, global?: boolean): CommandOutput {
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
  return { text: lines.join("\n") };
}
