import { readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { codeServerFolder } from "../cline/files/editor-data.ts";
import type { Environment } from "../system/environment.ts";
import { isMissing } from "../system/errors.ts";
import { readJsonFile } from "../system/json-file.ts";
import { isFolder } from "../system/read-file.ts";

export interface EditorSearch {
  env: Environment;
  platform?: NodeJS.Platform;
  /** Replaces the search. It may also be the folder of the extension itself. */
  extensionsDir?: string;
}

export interface Editor {
  name: string;
  extensionsDir: string;
  /** A server runs extensions on a Node of its own. A desktop editor runs them on Electron. */
  isServer: boolean;
}

export interface Extension {
  editor: Editor;
  folder: string;
  /** Such as "Cline 4.1.13 in Cursor". */
  title: string;
  /** What its settings begin with. */
  prefix: "cline" | "cline-nightly";
  /** The entry that its manifest names. */
  main?: string;
  /** Replaced or uninstalled: the editor will delete it. */
  isObsolete: boolean;
}

/** Each lies in the home folder and holds `extensions/`, on every system. */
const DESKTOPS = {
  ".vscode": "VS Code",
  ".vscode-insiders": "VS Code Insiders",
  ".cursor": "Cursor",
  ".windsurf": "Windsurf",
  ".vscode-oss": "VSCodium",
};
const SERVERS = {
  ".vscode-server": "VS Code Server",
  ".vscode-server-insiders": "VS Code Insiders Server",
  ".cursor-server": "Cursor Server",
  ".windsurf-server": "Windsurf Server",
  ".vscodium-server": "VSCodium Server",
  ".openvscode-server": "OpenVSCode Server",
};
const FLATPAKS = {
  ".var/app/com.visualstudio.code/data/vscode": "VS Code (Flatpak)",
  ".var/app/com.vscodium.codium/data/codium": "VSCodium (Flatpak)",
};
const EXTENSION_FOLDER = /^saoudrizwan\.(claude-dev|cline-nightly)-(\d.*)$/i;

/** The editors that are installed, and every copy of Cline in them. A folder that cannot be listed is a problem. */
export function findExtensions(search: EditorSearch) {
  const editors: Editor[] = [];
  const extensions: Extension[] = [];
  const problems: { editor: Editor; error: unknown }[] = [];
  const given = search.extensionsDir === undefined ? undefined : resolve(search.extensionsDir);
  const only = given && EXTENSION_FOLDER.test(basename(given)) ? basename(given) : undefined;
  const seen = new Set<string>();

  for (const editor of given ? [editorAt(only ? dirname(given) : given, search)] : knownEditors(search)) {
    try {
      // Some people link one editor's extensions to another's.
      const real = realpathSync(editor.extensionsDir);
      if (seen.has(real)) continue;
      seen.add(real);
      const names = only ? [only] : readdirSync(real).sort(new Intl.Collator("en", { numeric: true }).compare);
      extensions.push(...names.flatMap((name) => extensionAt(editor, name) ?? []));
      editors.push(editor);
    } catch (error) {
      if (given || !isMissing(error)) problems.push({ editor, error });
    }
  }
  return { editors, extensions, problems };
}

function knownEditors({ env, platform = process.platform }: EditorSearch): Editor[] {
  // Git Bash sets a HOME that editors on Windows do not follow.
  const home = (platform === "win32" ? env.USERPROFILE : env.HOME)?.trim() || homedir();
  const inHome = (names: Record<string, string>, isServer: boolean) =>
    Object.entries(names).map(([folder, name]) => ({
      name,
      extensionsDir: join(home, folder, "extensions"),
      isServer,
    }));
  const moved = [env.VSCODE_EXTENSIONS?.trim(), env.VSCODE_PORTABLE?.trim() && join(env.VSCODE_PORTABLE, "extensions")];
  return [
    ...inHome(DESKTOPS, false),
    ...inHome(SERVERS, true),
    { name: "code-server", extensionsDir: join(codeServerFolder(home, env, platform), "extensions"), isServer: true },
    ...inHome(platform === "linux" ? FLATPAKS : {}, false),
    ...moved.flatMap((folder) => (folder ? unnamedEditor(resolve(folder)) : [])),
  ];
}

const unnamedEditor = (extensionsDir: string): Editor => ({ name: extensionsDir, extensionsDir, isServer: false });

const editorAt = (folder: string, search: EditorSearch) =>
  knownEditors(search).find(({ extensionsDir }) => extensionsDir === folder) ?? unnamedEditor(folder);

function extensionAt(editor: Editor, name: string): Extension | undefined {
  const [, id, suffix] = EXTENSION_FOLDER.exec(name) ?? [];
  const folder = join(editor.extensionsDir, name);
  if (!id || !isFolder(folder)) return undefined;
  const { version, main } = (readJsonFile(join(folder, "package.json")) ?? {}) as Record<string, unknown>;
  const obsolete = (readJsonFile(join(editor.extensionsDir, ".obsolete")) ?? {}) as Record<string, unknown>;
  const isNightly = id.toLowerCase() === "cline-nightly";
  return {
    editor,
    folder,
    title: `Cline ${isNightly ? "Nightly " : ""}${typeof version === "string" ? version : suffix} in ${editor.name}`,
    prefix: isNightly ? "cline-nightly" : "cline",
    main: typeof main === "string" ? main : undefined,
    isObsolete: obsolete[name] === true,
  };
}
