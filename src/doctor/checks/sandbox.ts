import { openProject } from "../../app/project.ts";
import { obstacleTo } from "../../crew/sandboxing.ts";
import { attempt } from "../../system/attempt.ts";
import { type DoctorCheck, error, info, ok } from "../check.ts";

export const sandbox: DoctorCheck = {
  subject: "Sandbox",
  run(context) {
    const project = openProject(context);
    const settings = attempt(project.settings);
    if (!settings) return [info("not checked, because the settings cannot be read")];
    const { mode, write, network } = settings.sandbox;
    if (mode === "off")
      return [info("off, by the settings; `sandbox: auto` or `sandbox: on` in crew.yaml turns it on")];
    const obstacle = obstacleTo(project.sandbox, settings);
    if (obstacle && mode === "on")
      return [
        error(
          "on, but not available, so no subagent can start",
          `The sandbox is required, and ${obstacle.cause}.`,
          obstacle.fix,
        ),
      ];
    if (obstacle) return [info(`auto, but not available, because ${obstacle.cause}. ${obstacle.fix}`)];
    const covered =
      mode === "on"
        ? "on, for every subagent's commands, checks and shell steps"
        : "auto, for read-only shells and detached runs (`sandbox: on` in crew.yaml covers every command)";
    const hosts = network ? `builders reach ${network.join(", ") || "no host"}` : "builders have an open network";
    return [ok([covered, hosts, ...(write.length > 0 ? [`they may also write ${write.join(", ")}`] : [])].join("; "))];
  },
};
