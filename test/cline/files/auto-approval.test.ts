import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { FULL_ACCESS, READ_ONLY } from "../../../src/catalog/access.ts";
import { readAutoApproval } from "../../../src/cline/files/auto-approval.ts";
import { appOfPlugin } from "../../../src/cline/files/parent-app.ts";
import { resolvePaths } from "../../../src/cline/files/paths.ts";

const paths = resolvePaths({ HOME: mkdtempSync(join(tmpdir(), "crew-")) });
afterAll(() => rmSync(paths.home, { recursive: true }));
mkdirSync(paths.settings, { recursive: true });
const mcpServers = { docs: { command: "x", autoApprove: ["find"] } };
writeFileSync(join(paths.settings, "cline_mcp_settings.json"), JSON.stringify({ mcpServers }));

const CALLS = {
  command: ["run_commands", { commands: ["ls"] }],
  edit: ["editor", { path: "a", new_text: "" }],
  patchOutside: ["apply_patch", { input: "*** Begin Patch\n*** Add File: ../a\n+a\n*** End Patch" }],
  search: ["search_codebase", { queries: ["a"] }],
  readOutside: ["read_files", { files: ["a", "/elsewhere/a"] }],
  web: ["fetch_web_content", { url: "https://example.com" }],
  ticked: ["docs__find", {}],
  unticked: ["docs__write", {}],
  plugin: ["theirs", {}],
};
const ALL = { readFiles: true, editFiles: true, executeSafeCommands: true, useBrowser: true, useMcp: true };
const saved = (actions, rest) => ({ autoApprovalSettings: { actions: { ...ALL, ...actions } }, ...rest });
const INSIDE_ONLY = { readFilesExternally: false, editFilesExternally: false };
const PRESENT = { __vscodeMigrationVersion: 3 };

function under(state, env = {}) {
  writeFileSync(paths.globalState, typeof state === "string" ? state : JSON.stringify(state));
  return readAutoApproval(paths, env);
}

test.each([
  ["nothing saved", {}, "command unticked"],
  ["a damaged file", "{", "command unticked"],
  ["all on", saved({ executeAllCommands: true }), "unticked"],
  ["only safe commands", saved({ executeAllCommands: false }), "command unticked"],
  ["that switch left behind", saved({ executeAllCommands: false }, PRESENT), "unticked"],
  ["no edits", saved({ editFiles: false }), "edit patchOutside unticked"],
  ["no reads", saved({ readFiles: false }), "search readOutside unticked"],
  ["no web", saved({ useBrowser: undefined }), "web unticked"],
  ["no MCP", saved({ useMcp: false }), "ticked unticked"],
  ["nothing outside", saved(INSIDE_ONLY), "patchOutside readOutside unticked"],
  ["those keys left behind", saved(INSIDE_ONLY, PRESENT), "unticked"],
  ["YOLO mode", { yoloModeToggled: true }, ""],
  ["that key left behind", { yoloModeToggled: true, ...PRESENT }, "command unticked"],
  ["the legacy defaults", { __vscodeMigrationVersion: 1 }, "command edit patchOutside readOutside web unticked"],
])("with %s, the extension's settings hold back the right calls", (_, state, expected) => {
  const { covers } = under(state);
  const held = Object.entries(CALLS).filter(([, [name, input]]) => !covers({ name, input }, "/work", ["/work"]));
  expect(held.map(([kind]) => kind).join(" ")).toBe(expected);
});

test("going back to the legacy engine brings back its limits, and not its YOLO mode", () => {
  const state = saved({ executeAllCommands: false, ...INSIDE_ONLY }, { ...PRESENT, yoloModeToggled: true });
  expect(under(state, { CLINE_BUNDLE_OVERRIDE: "legacy" }).asksFor(READ_ONLY)).toEqual([
    "commands",
    "reads outside the workspace",
  ]);
});

test("a launch names only the kinds that the child has", () => {
  const { asksFor } = under(saved({ editFiles: false, executeSafeCommands: false }));
  expect(asksFor(FULL_ACCESS)).toEqual(["commands", "edits", "MCP tools that are not ticked"]);
  expect(asksFor(READ_ONLY)).toEqual(["commands"]);
});

test("a plugin knows the extension by its client's name", () => {
  const clients = [{ name: "VSCode Extension", platform: "Cursor" }, { name: "cline-cli", platform: "cli" }, undefined];
  expect(clients.map(appOfPlugin)).toEqual(["extension", undefined, undefined]);
});
