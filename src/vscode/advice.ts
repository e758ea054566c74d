import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Environment } from "../system/environment.ts";
import type { EditorSearch, Extension } from "./editors.ts";
import { hasTwoEngines } from "./inspect.ts";

/** What else decides whether plugins run. None of it is ours to change. */
export interface Advice {
  subject: string;
  summary: string;
  fix: string;
  /** Present where it was seen to be in the way. */
  cause?: string;
}

export interface PluginNode {
  command: string;
  /** Why the crew cannot run on it. */
  fault?: string;
}

const WINDOWS_IMPORT_MS = 30_000;
const SQLITE_CHECK = "process.stdout.write(process.version); try { require('node:sqlite') } catch { process.exit(3) }";

/** The Node that a desktop editor would start for plugins, if it had this environment. */
export async function findPluginNode(env: Environment): Promise<PluginNode> {
  const given = env.CLINE_JS_RUNTIME_PATH?.trim();
  const command = given || "node";
  const name = given ? `CLINE_JS_RUNTIME_PATH, ${given},` : "The node on PATH";
  try {
    await promisify(execFile)(command, ["-e", SQLITE_CHECK], { env, timeout: 10_000, windowsHide: true });
    return { command };
  } catch (error) {
    const { code, stdout } = error as { code?: string | number; stdout?: string };
    if (code === 3) return { command, fault: `${name} is ${stdout}, which has no SQLite for the crew.` };
    if (code === "ENOENT") return { command, fault: given ? `${name} does not exist.` : "There is no node on PATH." };
    return { command, fault: `${name} does not run.` };
  }
}

/** For the extensions that have a plugin loader. */
export function adviceFor(extensions: readonly Extension[], node: PluginNode, search: EditorSearch): Advice[] {
  const { env, platform = process.platform } = search;
  const advice: Advice[] = [];
  if (extensions.some(({ editor }) => !editor.isServer)) {
    advice.push({
      subject: "Node for the editor",
      summary: "The editor starts plugins with the node on its own PATH, which may not be this terminal's.",
      cause: node.fault,
      fix: "Put Node 22.13 or later on that PATH, or set CLINE_JS_RUNTIME_PATH to it, and restart the editor.",
    });
  }
  // The variable beats the setting.
  const forced = env.CLINE_BUNDLE_OVERRIDE;
  for (const prefix of new Set(forced === "next" ? [] : extensions.filter(hasTwoEngines).map(({ prefix }) => prefix))) {
    const setting = `"${prefix}.rollout.bundleOverride": "next"`;
    advice.push({
      subject: "Engine",
      summary: "Cline picks one of two engines for each window, and the legacy one loads no plugins.",
      cause: forced === "legacy" ? "CLINE_BUNDLE_OVERRIDE forces the legacy engine." : undefined,
      fix: `${forced === "legacy" ? "Unset it. " : ""}Put ${setting} in the editor's settings, and reload the window.`,
    });
  }
  if (platform === "win32" && extensions.length > 0 && !isPatient(env.CLINE_PLUGIN_IMPORT_TIMEOUT_MS)) {
    advice.push({
      subject: "Import time-out",
      summary:
        "Plugins get 4 s to load unless CLINE_PLUGIN_IMPORT_TIMEOUT_MS gives more, and Windows often needs more.",
      fix: `Run setx CLINE_PLUGIN_IMPORT_TIMEOUT_MS ${WINDOWS_IMPORT_MS}, then quit and start the editor.`,
    });
  }
  return advice;
}

/** Cline ignores anything but a whole number that fits a timer. */
function isPatient(text: string | undefined): boolean {
  const ms = Number(text);
  return Number.isInteger(ms) && ms >= WINDOWS_IMPORT_MS && ms < 2 ** 31;
}
