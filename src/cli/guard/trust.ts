import { realpathSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { onlyTheUserCan } from "../../app/only-user.ts";
import { describeAccess } from "../../catalog/access.ts";
import { openCatalog } from "../../catalog/catalog.ts";
import { projectRoots } from "../../catalog/roots.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { locate } from "../../formats/yaml.ts";
import { type ExternalHook, readClaudeHooks } from "../../settings/claude-hooks.ts";
import { commandLineOf, filesNamedIn, gapsInCommands } from "../../settings/hook-commands.ts";
import { HOOK_EVENTS } from "../../settings/hook-events.ts";
import { readSettingsFile } from "../../settings/load.ts";
import { projectPlugins } from "../../settings/project-plugins.ts";
import {
  digestOf,
  fromRoot,
  snapshotOf,
  type TrustedFiles,
  TrustStore,
  WORKFLOW_ENDING,
} from "../../settings/trust.ts";
import { readTextFile } from "../../system/read-file.ts";
import { printable } from "../../text/clip.ts";
import { parseWorkflow } from "../../workflow/definition/catalog.ts";
import { confirm } from "../confirm.ts";
import { currentWorkspace } from "../workspace.ts";

const MAX_WORKFLOW_BYTES = 256 * 1024;
const WHERE_HOOKS_RUN =
  "Around every call of a subagent. In your own sessions, and at other events, they need `crew hooks install`.";

interface Review {
  root: string;
  snapshot: TrustedFiles;
  text: string;
}

/** Trusts the workspace and, where it has files of its own, the present folder. */
export async function trustCommand(
  paths: Paths,
  { yes, revoke }: { yes?: boolean; revoke?: boolean },
): Promise<string> {
  onlyTheUserCan("change what is trusted");
  const store = new TrustStore(paths.trust);
  const roots = [...new Set([currentWorkspace(), realpathSync(process.cwd())])];
  if (revoke) {
    for (const root of roots) store.set(root);
    return `${roots.join(" and ")} can again only tighten your settings.`;
  }
  const reviews = roots
    .map(review)
    .filter(({ snapshot }) => snapshot.plugins || Object.keys({ ...snapshot.digests, ...snapshot.presets }).length > 0);
  if (reviews.length === 0) return "This project has no settings, presets, workflows, hooks or plugins to trust.";
  console.log(printable(reviews.map(({ text }) => text).join("\n\n")));
  if (!yes && !(await confirm("Trust this?", "trust what is listed"))) throw new Error("Nothing was trusted.");
  // What was shown is what is recorded, so a change made meanwhile is not trusted.
  for (const { root, snapshot } of reviews) store.set(root, snapshot);
  return "Trusted, until one of these files changes.";
}

function review(root: string): Review {
  const before = snapshotOf(root, []);
  const plugins = projectPlugins(root);
  const { hooks: ownHooks = {}, ...settings } = readSettingsFile(join(root, ".cline", "crew.yaml"));
  const claude = readClaudeHooks(root);
  const hooks: ExternalHook[] = [
    ...HOOK_EVENTS.flatMap((event) =>
      (ownHooks[event] ?? []).map(({ format = "cline", ...hook }) => ({ ...hook, format, event })),
    ),
    ...claude.hooks,
  ];
  const commands = [...hooks, ...(settings.notify ? [{ command: settings.notify }] : [])];
  const scripts = [...new Set(commands.flatMap((hook) => filesNamedIn(hook, root)))];
  const { timeoutSeconds, onFailure } = ownHooks;
  const shown = { ...settings, ...((timeoutSeconds ?? onFailure) && { hooks: { timeoutSeconds, onFailure } }) };
  const store = openCatalog(projectRoots(root)).presets;
  // Hashed before they are read for showing.
  const presetDigests = Object.fromEntries(
    store.all().entries.map(({ path }) => [fromRoot(root, path), digestOf(path)]),
  );
  const { entries: presets, problems } = store.all();
  const remote = settings.remote ?? (settings.backend === "remote" ? {} : undefined);

  const section = (title: string, lines: readonly string[]) =>
    lines.length > 0 ? [`\n${title}`, ...lines.map((line) => `  ${line.replaceAll("\n", "\\n")}`)] : [];
  const text = [
    `Trusting ${root} lets it loosen your limits and guard rules, and run commands as you.`,
    ...section(
      "Settings:",
      Object.keys(shown).length > 0 ? stringify(shown, withoutToken, { lineWidth: 0 }).trimEnd().split("\n") : [],
    ),
    ...section(
      "WARNING:",
      remote ? [`Subagents' prompts and your code can go to the remote hub ${remote.url ?? "in your settings"}.`] : [],
    ),
    ...section(
      "Presets:",
      presets.map(({ path, access }) => `${fromRoot(root, path)}: ${describeAccess(access)}`),
    ),
    ...section(
      "Workflows:",
      Object.keys(before.digests).flatMap((file) => (WORKFLOW_ENDING.test(file) ? describeWorkflow(root, file) : [])),
    ),
    ...section("Hook commands:", [...new Set(hooks.map(describeHook))]),
    ...section("Where they run:", hooks.length > 0 ? [WHERE_HOOKS_RUN] : []),
    ...section("Not as in Claude Code:", [...claude.gaps, ...gapsInCommands(hooks, root)]),
    ...section("Files that they name:", scripts),
    ...section("Plugins, which `crew doctor` will run:", plugins?.names ?? []),
    ...section("Problems:", [...claude.problems, ...problems.map(({ message }) => message)]),
  ].join("\n");
  const snapshot = snapshotOf(root, scripts);
  return {
    root,
    text,
    snapshot: {
      scripts,
      digests: { ...snapshot.digests, ...before.digests },
      presets: presetDigests,
      plugins: plugins?.digest,
    },
  };
}

function describeHook(hook: ExternalHook): string {
  const limits = [hook.matcher && `for ${hook.matcher}`, hook.condition && `if ${hook.condition}`].filter(Boolean);
  return `${hook.claudeEvent ?? hook.event}: ${commandLineOf(hook)}${limits.length > 0 ? `  (${limits.join(", ")})` : ""}`;
}

const withoutToken = (key: unknown, value: unknown) => (key === "token" ? "[redacted]" : value);

function describeWorkflow(root: string, file: string): string[] {
  const path = join(root, file);
  try {
    const { steps } = parseWorkflow(readTextFile(path, MAX_WORKFLOW_BYTES), { path, source: "project", name: file });
    const powers = Object.entries(steps).flatMap(([name, { run, check, providerId, ...step }]) => [
      ...(run ? [`${file}: ${name} runs the command: ${run}`] : []),
      ...(check ? [`${file}: ${name} runs the check: ${check.run}`] : []),
      ...[{ providerId }, ...(step.attemptModels ?? []), ...(step.fallbackModels ?? [])].flatMap((model) =>
        typeof model === "object" && model.providerId ? `${file}: ${name} uses the provider ${model.providerId}` : [],
      ),
    ]);
    return powers.length > 0 ? [...new Set(powers)] : [`${file}: no checks or commands`];
  } catch (error) {
    return [locate(file, error)];
  }
}
