import { messageOf } from "../system/errors.ts";
import { about, type DoctorCheck, type DoctorContext, error, type Finding, withScratch } from "./check.ts";
import { definitions, settings } from "./checks/configuration.ts";
import { guard } from "./checks/guard.ts";
import { documents, hookFiles, hooksEnabled } from "./checks/hooks.ts";
import { ledger } from "./checks/ledger.ts";
import { listedHooks } from "./checks/listed-hooks.ts";
import { plugins } from "./checks/plugins.ts";
import { cline, node } from "./checks/programs.ts";
import { bypassingProviders, providers } from "./checks/providers.ts";
import { sandbox } from "./checks/sandbox.ts";
import { workers } from "./checks/workers.ts";
import { editorFindings } from "./editors.ts";

const CHECKS: DoctorCheck[] = [
  node,
  cline,
  providers,
  bypassingProviders,
  settings,
  definitions,
  ledger,
  workers,
  plugins,
  hookFiles,
  listedHooks,
  documents,
  hooksEnabled,
  guard,
  sandbox,
  { subject: "Editors", run: editorFindings },
];

/** Runs the checks in turn, so that none slows the plugins that are being timed. */
export function examine(place: Omit<DoctorContext, "scratch">): Promise<{ findings: Finding[] }> {
  return withScratch(async (scratch) => {
    const findings: Finding[] = [];
    for (const { subject, run } of CHECKS) {
      try {
        findings.push(...about(subject, await run({ ...place, scratch })));
      } catch (fault) {
        const fix = "Mend what the cause names, and run `crew doctor` again.";
        findings.push(...about(subject, [error("could not be checked", messageOf(fault), fix)]));
      }
    }
    return { findings };
  });
}
