import type { Paths } from "../../cline/files/paths.ts";
import type { Finding } from "../../doctor/check.ts";
import { examine } from "../../doctor/doctor.ts";
import { checkPlugin } from "../../doctor/plugins/check-plugin.ts";
import { counted } from "../../text/figures.ts";
import { say, sayJson } from "../terminal.ts";
import { currentProject } from "../workspace.ts";

export async function doctorCommand(paths: Paths, options: { extensionsDir?: string; json: boolean }): Promise<void> {
  sayFindings(await examine({ ...currentProject(paths), extensionsDir: options.extensionsDir }), options.json);
}

export async function checkCommand(
  paths: Paths,
  dir: string,
  options: { provider?: string; model?: string; json: boolean },
): Promise<void> {
  const project = currentProject(paths);
  sayFindings(await checkPlugin(dir, project, { providerId: options.provider, modelId: options.model }), options.json);
}

function sayFindings(result: { findings: Finding[] }, asJson: boolean): void {
  const count = (level: Finding["level"]) => result.findings.filter((finding) => finding.level === level).length;
  const ok = count("error") === 0;
  if (!ok) process.exitCode = 1;
  if (asJson) sayJson({ ok, ...result });
  else
    say(
      [
        ...result.findings.map(render),
        "",
        `${counted(count("error"), "error")}, ${counted(count("warning"), "warning")}.`,
      ].join("\n"),
    );
}

/** Only a finding's first line starts at the margin, so that a plugin's text cannot pass for a finding. */
function render(finding: Finding): string {
  const lines = [`${finding.level.padEnd(7)}  ${finding.subject}: ${finding.summary}`];
  if ("cause" in finding) lines.push(`Cause: ${finding.cause}`, `Fix: ${finding.fix}`);
  return lines.join("\n").replaceAll("\n", `\n${" ".repeat(9)}`);
}
