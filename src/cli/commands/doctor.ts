import type { Command } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import type { Finding } from "../../doctor/finding.ts";
import { counted } from "../../text/figures.ts";
import { say, sayJson } from "../terminal.ts";
import { currentWorkspace } from "../workspace.ts";

export function addDoctorCommands(program: Command, paths: Paths): void {
  const place = () => ({ paths, env: process.env, workspace: currentWorkspace(), cwd: process.cwd() });

  program
    .command("doctor")
    .description("find out why a plugin, a hook or the crew does not run")
    .option("--extensions-dir <dir>", "an editor's extensions folder, in place of the usual ones")
    .option("--json", "as JSON", false)
    .action(async ({ extensionsDir, json }) => {
      const { examine } = await import("../../doctor/doctor.ts");
      report(await examine({ ...place(), extensionsDir }), json);
    });

  program
    .command("check")
    .description("run a plugin as Cline would, and show what it registers, its logs and its faults")
    .argument("<dir>", "the plugin's folder, or its one file")
    .option("--provider <id>", "for a plugin that is limited to some providers")
    .option("--model <id>", "for a plugin that is limited to some models")
    .option("--json", "as JSON", false)
    .action(async (dir, { provider, model, json }) => {
      const { checkPlugin } = await import("../../doctor/plugins/check-plugin.ts");
      report(await checkPlugin(dir, place(), { providerId: provider, modelId: model }), json);
    });
}

function report(result: { findings: Finding[] }, asJson: boolean): void {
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
