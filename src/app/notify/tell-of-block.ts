import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { redactWhole } from "../../guard/redact.ts";
import { oneLine } from "../../text/clip.ts";
import { plain } from "../../text/plain.ts";
import type { ProjectOptions } from "../project.ts";
import { settingsSources } from "../settings-sources.ts";
import { notifyCommand, runNotifyCommand, SUMMARY_CHARS } from "./command.ts";

const TITLE = "The crew guard ended Cline's task";
const DESKTOP_PATIENCE_MS = 5_000;

/** Brings the user a reason that the editor does not show: by their `notify` command, or else on their desktop. */
export async function tellOfBlock(options: ProjectOptions, conversation: string, reason: string): Promise<void> {
  const { paths, env, workspace, cwd } = options;
  const summary = oneLine(redactWhole(plain(reason)).text, SUMMARY_CHARS);
  const command = notifyCommand(settingsSources(paths, env, [workspace, cwd]));
  if (command) {
    const about = { id: conversation, label: "Cline", summary, command: "crew guard log", workspace };
    return runNotifyCommand(command, { event: "blocked", status: "blocked", ...about }, workspace, env);
  }
  const show = (program: string, ...args: string[]) =>
    promisify(execFile)(program, args, { env, timeout: DESKTOP_PATIENCE_MS });
  if (process.platform === "darwin") {
    const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
    await show("osascript", "-e", script, TITLE, summary);
  } else if (env.DISPLAY || env.WAYLAND_DISPLAY) {
    // It reads escapes and markup in the body.
    const body = summary.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    await show("notify-send", "--", TITLE, body);
  }
}
