import { resolve } from "node:path";
import { type Access, BUILT_IN_TOOLS, isDenied } from "../../catalog/access.ts";
import type { AutoApproval } from "../../crew/child/approvals.ts";
import type { Environment } from "../../system/environment.ts";
import { readJsonFile } from "../../system/json-file.ts";
import { pathWithin } from "../../system/path-within.ts";
import { requestsOf } from "../messages/tool-requests.ts";
import { chosenEngines } from "./editor-engine.ts";
import { readMcpServers } from "./mcp-settings.ts";
import type { Paths } from "./paths.ts";

/** The extension's switches for built-in tools. Of the other tools it asks only about those of MCP servers. */
const KINDS = [
  { name: "commands", key: "executeSafeCommands", tools: ["run_commands"] },
  { name: "edits", key: "editFiles", outsideKey: "editFilesExternally", tools: ["editor", "apply_patch"] },
  { name: "reads", key: "readFiles", outsideKey: "readFilesExternally", tools: ["read_files", "search_codebase"] },
  { name: "web requests", key: "useBrowser", tools: ["fetch_web_content"] },
];

type Actions = Record<string, unknown>;

const DEFAULTS: Actions = { readFiles: true, editFiles: true, useBrowser: true, useMcp: true };
const LEGACY_DEFAULTS: Actions = { readFiles: true, readFilesExternally: false, useMcp: true };

interface GlobalState {
  autoApprovalSettings?: { actions?: Actions };
  yoloModeToggled?: unknown;
  autoApproveAllToggled?: unknown;
  /** 1 where only the legacy engine has run, and more once the present one has. */
  __vscodeMigrationVersion?: number;
}

const isPastLegacy = (state?: GlobalState) => (state?.__vscodeMigrationVersion ?? 1) >= 2;

export const hasNextEngineRun = (paths: Paths) => isPastLegacy(readJsonFile(paths.globalState));

/** Whether the extension has ever run here, in whatever editor. */
export const hasExtensionRun = (paths: Paths) =>
  readJsonFile<GlobalState>(paths.globalState)?.__vscodeMigrationVersion !== undefined;

/** Decides as `isToolAutoApproved` does, in the extension's `sdk-tool-policies.ts`. */
export function readAutoApproval(paths: Paths, env: Environment): AutoApproval {
  const state = (readJsonFile(paths.globalState) ?? {}) as GlobalState;
  const version = state.__vscodeMigrationVersion;
  // The present engine has no YOLO mode and no switches for outside the workspace, but leaves their keys in the file.
  if (!isPastLegacy(state) && (state.yoloModeToggled === true || state.autoApproveAllToggled === true))
    return { covers: () => true, asksFor: () => [] };

  // Saved switches replace the defaults whole, so one that is missing among them is off.
  const saved = state.autoApprovalSettings?.actions ?? (version === 1 ? LEGACY_DEFAULTS : DEFAULTS);
  const mayBeLegacy = !isPastLegacy(state) || chosenEngines(paths.home, env).includes("legacy");
  // There the first switch covers only the commands that the model calls safe, and a child does not say.
  const actions = mayBeLegacy && saved.executeAllCommands === false ? { ...saved, executeSafeCommands: false } : saved;
  const asksOutside = (key?: string) => mayBeLegacy && key !== undefined && actions[key] === false;
  const servers = () => Object.entries(readMcpServers(paths, env));

  return {
    covers({ name, input }, cwd, folders) {
      const kind = KINDS.find(({ tools }) => tools.includes(name));
      if (kind) {
        const isInside = (path: string) => folders.some((it) => pathWithin(it, resolve(cwd, path)) !== undefined);
        const staysInside = () => requestsOf(name, input).every((it) => "path" in it && isInside(it.path));
        return Boolean(actions[kind.key]) && (!asksOutside(kind.outsideKey) || staysInside());
      }
      if (!name.includes("__")) return true;
      const ticked = servers().flatMap(([server, entry]) =>
        [entry?.autoApprove ?? []].flat().map((it) => `${server}__${it}`),
      );
      return Boolean(actions.useMcp) && ticked.includes(name);
    },
    asksFor(access) {
      const builtIn = KINDS.filter(({ tools }) => tools.some((tool) => has(tool, access))).flatMap((kind) => {
        if (!actions[kind.key]) return kind.name;
        return asksOutside(kind.outsideKey) ? `${kind.name} outside the workspace` : [];
      });
      const mayUseMcp = access.tools?.some((tool) => !BUILT_IN_TOOLS.includes(tool)) ?? true;
      if (!mayUseMcp || servers().length === 0) return builtIn;
      return [...builtIn, actions.useMcp ? "MCP tools that are not ticked" : "MCP tools"];
    },
  };
}

function has(tool: string, access: Access): boolean {
  return (access.tools?.includes(tool) ?? true) && !isDenied(tool, access);
}
