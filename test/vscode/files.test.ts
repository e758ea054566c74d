import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { mcpSettingsFiles } from "../../src/cline/files/mcp-settings.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { editorFindings } from "../../src/doctor/editors.ts";
import { findExtensions } from "../../src/vscode/editors.ts";
import { BOOTSTRAP, inspect } from "../../src/vscode/inspect.ts";
import { probe } from "../../src/vscode/probe.ts";
import { editorsRunPlugins } from "../../src/vscode/runs-plugins.ts";
import { runtimeOf, stage, unstage } from "../../src/vscode/staging.ts";
import { folderWith } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";
import { LOADER, treeOf } from "./extension.ts";

const CLINE = "extensions/saoudrizwan.claude-dev-4.1.13";
const SDK = "node_modules/@cline/core/package.json";
const RECEIPT = "dist/extensions/cline-crew-receipt.json";

/** A home with one extension that holds `files`, and a runtime of two files to stage in it. */
function homeWith(files = {}) {
  const home = folderWith({ "sdk/package.json": '{"version":"9.9.9"}' });
  for (const file of [BOOTSTRAP, SDK]) home.write(`sdk/dist/plugin-runtime/${file}`, file);
  const at = (path = "") => home.at(`.vscode/${CLINE}/${path}`);
  const write = (path, content) => home.write(`.vscode/${CLINE}/${path}`, content);
  for (const [path, content] of Object.entries({ "dist/extension.js": LOADER, ...files })) write(path, content);
  const env = { HOME: home.at(), USERPROFILE: home.at(), PATH: process.env.PATH };
  const runtime = runtimeOf(`file://${home.at("sdk/dist/index.js")}`);
  return {
    at,
    write,
    state: () => inspect(findExtensions({ env }).extensions[0]).state,
    repair: (prove = async (_bootstrap) => {}) => stage(runtime, at("dist/extensions"), prove),
    undo: () => unstage(at("dist/extensions")),
    findings: (more = {}, platform = "linux") => editorFindings({ env: { ...env, ...more }, platform }),
  };
}

test.for(["linux", "darwin", "win32"])("every editor's extension is found on %s", (platform) => {
  const editors = {
    ".vscode": "VS Code",
    ".vscode-insiders": "VS Code Insiders",
    ".cursor": "Cursor",
    ".windsurf": "Windsurf",
    ".vscode-oss": "VSCodium",
    ".vscode-server": "VS Code Server",
    ".vscode-server-insiders": "VS Code Insiders Server",
    ".cursor-server": "Cursor Server",
    ".windsurf-server": "Windsurf Server",
    ".vscodium-server": "VSCodium Server",
    ".openvscode-server": "OpenVSCode Server",
    [platform === "win32" ? "AppData/Local/code-server/Data" : ".local/share/code-server"]: "code-server",
    ...(platform === "linux" && { ".var/app/com.vscodium.codium/data/codium": "VSCodium (Flatpak)" }),
  };
  const home = folderWith(
    Object.fromEntries(Object.keys(editors).map((name) => [`${name}/${CLINE}/package.json`, ""])),
  );
  const [HOME, USERPROFILE] = platform === "win32" ? [home.at("bash"), home.at()] : [home.at(), home.at("other")];
  const { extensions } = findExtensions({ env: { HOME, USERPROFILE }, platform });
  expect(extensions.map(({ title }) => title)).toEqual(Object.values(editors).map((name) => `Cline 4.1.13 in ${name}`));
});

test("moved folders and nightlies are found, a linked folder once, and other extensions not at all", () => {
  const home = folderWith({
    [`.vscode/${CLINE}-universal/package.json`]: '{"version":"4.1.13"}',
    ".vscode/extensions/saoudrizwan.claude-dev-tools-1.0.0/package.json": "",
    ".vscode/extensions/saoudrizwan.claude-dev-4.0.0.vsix": "",
    ".cursor/argv.json": "",
    "moved/saoudrizwan.cline-nightly-4.2.0/package.json": "null",
    [`portable/${CLINE}/package.json`]: "",
  });
  symlinkSync(home.at(".vscode/extensions"), home.at(".cursor/extensions"));
  const env = { HOME: home.at(), VSCODE_EXTENSIONS: home.at("moved"), VSCODE_PORTABLE: home.at("portable") };
  expect(findExtensions({ env }).extensions.map(({ title }) => title)).toEqual([
    "Cline 4.1.13 in VS Code",
    `Cline Nightly 4.2.0 in ${home.at("moved")}`,
    `Cline 4.1.13 in ${home.at("portable/extensions")}`,
  ]);
});

test("code-server is found where XDG_DATA_HOME puts it, with the legacy engine's MCP settings", () => {
  const storage = "data/code-server/User/globalStorage/saoudrizwan.claude-dev";
  const home = folderWith({ [`data/code-server/${CLINE}/package.json`]: "", [`${storage}/tasks`]: "" });
  const env = { HOME: home.at(), XDG_DATA_HOME: home.at("data") };
  expect(findExtensions({ env }).extensions).toMatchObject([{ editor: { name: "code-server", isServer: true } }]);
  expect(mcpSettingsFiles(resolvePaths(env), env)).toContain(home.at(`${storage}/settings/cline_mcp_settings.json`));
});

test("the doctor warns where the extension has run and cannot be found", async () => {
  const home = folderWith();
  const findings = () => editorFindings({ env: { HOME: home.at() } });
  expect(await findings()).toMatchObject([{ level: "info" }]);
  home.write(".cline/data/globalState.json", '{"__vscodeMigrationVersion":1}');
  expect(await findings()).toMatchObject([{ level: "warning", fix: expect.stringContaining("--extensions-dir") }]);
});

test("plugins count as running only with a runtime and a Node in every editor, and on the next engine", async () => {
  const home = folderWith();
  const env = { HOME: home.at(), CLINE_JS_RUNTIME_PATH: process.execPath };
  const runs = (more = {}) => editorsRunPlugins(resolvePaths(env), { ...env, ...more });
  const install = (editor, files) => {
    for (const file of files) home.write(`${editor}/${CLINE}/${file}`, LOADER);
  };
  expect(await runs()).toBe(false);
  install(".vscode", ["next/dist/extension.js"]);
  expect(await runs()).toBe(false);
  install(".vscode", [`next/dist/extensions/${BOOTSTRAP}`, `next/dist/extensions/${SDK}`]);
  expect(await runs()).toBe(true);
  expect(await runs({ CLINE_JS_RUNTIME_PATH: home.at("no-node") })).toBe(false);

  install(".vscode", ["legacy/dist/extension.js"]);
  expect(await runs()).toBe(false);
  const override = (engine) => `"cline.rollout.bundleOverride": "${engine}",`;
  const settings = (text) => home.write(".config/Code/User/settings.json", `{ "a": "http://b", ${text}\n}`);
  home.write(".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks", "");
  settings(`/* ${override("legacy")} */ ${override("next")}`);
  expect(await runs()).toBe(true);
  settings(`// ${override("next")}`);
  expect(await runs()).toBe(false);
  home.write(".cline/data/globalState.json", '{"__vscodeMigrationVersion":2}');
  expect(await runs()).toBe(true);
  settings(override("legacy"));
  expect(await runs()).toBe(false);

  settings("");
  install(".cursor", ["dist/extension.js"]);
  expect(await runs()).toBe(false);
});

const wholeRuntime = { [`dist/plugin-runtime/${BOOTSTRAP}`]: "", [`dist/plugin-runtime/${SDK}`]: "" };
const realCore = (name) => ({ "dist/extension.js": readFileSync(`${ROOT}/node_modules/${name}/dist/index.js`) });

test.for([
  ["no-loader", "a bundle without one", { "dist/extension.js": "" }],
  ["repairable", "a loader alone", {}],
  [
    "repairable",
    "a bundle that only the manifest names",
    { "dist/extension.js": "", "package.json": '{"main":"out/main"}', "out/main.js": LOADER },
  ],
  ["repairable", "a file manager's litter", { "dist/extensions/.DS_Store": "" }],
  ["repairable", "a runtime where core 0.0.78 does not look", { ...realCore("cline-core-0.0.78"), ...wholeRuntime }],
  ["fine", "a runtime where core 0.2.2 does look", { ...realCore("@cline/core"), ...wholeRuntime }],
  ["fine", "a bootstrap with an SDK", { [`dist/${BOOTSTRAP}`]: "", [SDK]: "" }],
  ["foreign", "a bootstrap alone", { [`dist/agents/${BOOTSTRAP}`]: "" }],
  ["foreign", "other files in the folder", { "dist/extensions/theirs.js": "" }],
  ["foreign", "a file in the folder's place", { "dist/extensions": "" }],
  ["foreign", "a damaged receipt", { [RECEIPT]: '{"format":1' }],
])("%s: %s", ([state, , files]) => {
  expect(homeWith(files).state()).toBe(state);
});

test("a repair that lacks files can be finished or undone", async () => {
  const { at, state, repair, undo } = homeWith();
  const before = treeOf(at());
  await repair();
  const whole = Object.keys(treeOf(at()));
  rmSync(at(`dist/extensions/${BOOTSTRAP}`));
  expect(state()).toBe("repairable");
  await repair();
  expect([state(), Object.keys(treeOf(at()))]).toEqual(["repaired", whole]);
  rmSync(at(`dist/extensions/${SDK}`));
  expect(undo()).toEqual({ removed: 1, kept: [] });
  expect(treeOf(at())).toEqual(before);
});

test("a failed proof keeps an earlier repair, and a file that came meanwhile is not overwritten", async () => {
  const { at, write, state, repair, undo } = homeWith();
  await repair();
  await expect(repair(() => Promise.reject(new Error("no proof")))).rejects.toThrow("no proof");
  expect(state()).toBe("repaired");
  undo();
  await expect(repair(async () => write(`dist/extensions/${BOOTSTRAP}`, "theirs"))).rejects.toThrow("overwritten");
  expect(readFileSync(at(`dist/extensions/${BOOTSTRAP}`), "utf8")).toBe("theirs");
});

test("undo keeps what was added or changed, and what a receipt names outside its folder", async () => {
  const { at, write, state, repair, undo } = homeWith();
  await repair();
  write("dist/extensions/node_modules/added.js", "");
  expect(state()).toBe("repaired");
  write(`dist/extensions/${SDK}`, "changed");
  expect(state()).toBe("foreign");
  const receipt = JSON.parse(readFileSync(at(RECEIPT), "utf8"));
  receipt.files["../extension.js"] = treeOf(at("dist"))["extension.js"];
  write(RECEIPT, JSON.stringify(receipt));

  expect(undo()).toEqual({ removed: 1, kept: [SDK] });
  const left = ["extension.js", "extensions/node_modules/added.js", `extensions/${SDK}`, `extensions/${BOOTSTRAP}`];
  expect(left.map((path) => existsSync(at(`dist/${path}`)))).toEqual([true, true, true, false]);
});

test("a receipt of format 1 stays readable, and a newer format is left alone", () => {
  const emptyFile = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  const receipt = { format: 1, runtime: "0.2.2", stagedAt: "2026-01-01T00:00:00Z", files: { [BOOTSTRAP]: emptyFile } };
  const home = (format) =>
    homeWith({ [RECEIPT]: JSON.stringify({ ...receipt, format }), [`dist/extensions/${BOOTSTRAP}`]: "" });
  expect(home(1).undo()).toEqual({ removed: 1, kept: [] });
  expect(home(2).undo).toThrow("newer cline-crew");
});

test("the probe fails on a real bootstrap that has no SDK with it", async () => {
  const real = runtimeOf(`file://${ROOT}/node_modules/@cline/core/dist/index.js`);
  const { at } = folderWith({ "boot.mjs": readFileSync(`${real.folder}/${BOOTSTRAP}`) });
  // The bootstrap also looks in the folders above its Node, which may lie in this checkout.
  const env = { NODE_OPTIONS: "--import data:text/javascript,process.execPath='/nowhere/node'" };
  await expect(probe(at("boot.mjs"), { node: process.execPath, env })).rejects.toThrow(/probe plugin.*@cline\/core/s);
});

test("the doctor warns with a fix where plugins cannot load, and changes nothing", async () => {
  const warning = (fix) => ({
    level: "warning",
    subject: "Cline 4.1.13 in VS Code",
    fix: expect.stringContaining(fix),
  });
  const { at, findings, repair } = homeWith();
  const before = treeOf(at());
  expect(await findings()).toMatchObject([warning("crew vscode repair"), { level: "info" }]);
  expect(treeOf(at())).toEqual(before);
  await repair();
  expect(await findings()).toMatchObject([{ level: "ok" }, { level: "info" }]);
  expect(await homeWith({ "dist/extension.js": "" }).findings()).toMatchObject([warning("crew mcp install")]);
  expect((await homeWith({ "dist/extensions/x": "" }).findings())[0]).toMatchObject(warning("Move them away"));
  expect(await findings({ HOME: at() })).toMatchObject([{ level: "info", summary: "No editor was found." }]);
});

test("advice is given where it applies, and is a warning where it is seen to be in the way", async () => {
  const { at, findings } = homeWith({ "next/dist/extension.js": LOADER, "legacy/dist/extension.js": "" });
  const advice = async (env, platform) =>
    Object.fromEntries(
      (await findings(env, platform)).slice(1).map(({ subject, cause }) => [subject, cause ?? "info"]),
    );

  expect(await advice()).toEqual({ "Node for the editor": "info", Engine: "info" });
  expect(await advice({}, "win32")).toHaveProperty("Import time-out");
  expect(await advice({ CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "30000ms" }, "win32")).toHaveProperty("Import time-out");
  const settled = { CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "30000", CLINE_BUNDLE_OVERRIDE: "next" };
  expect(await advice(settled, "win32")).toEqual({ "Node for the editor": "info" });
  expect(await advice({ PATH: at(), CLINE_BUNDLE_OVERRIDE: "legacy" })).toEqual({
    "Node for the editor": "There is no node on PATH.",
    Engine: "CLINE_BUNDLE_OVERRIDE forces the legacy engine.",
  });
  const withoutSqlite = { CLINE_JS_RUNTIME_PATH: process.execPath, NODE_OPTIONS: "--no-experimental-sqlite" };
  expect((await advice(withoutSqlite))["Node for the editor"]).toContain(`${process.version}, which has no SQLite`);
});
