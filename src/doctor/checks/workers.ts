import { openProject } from "../../app/project.ts";
import { attempt } from "../../system/attempt.ts";
import { messageOf } from "../../system/errors.ts";
import { counted } from "../../text/figures.ts";
import { checkRemote } from "../../workers/check.ts";
import { withoutPassword } from "../../workers/git-remote.ts";
import { Server } from "../../workers/server.ts";
import { type DoctorCheck, error, type Observation, ok } from "../check.ts";

const FIX = "Do what the cause says. Runs without --workers are not affected.";
const failed = (summary: string) => (fault: unknown) => error(summary, messageOf(fault), FIX);

export const workers: DoctorCheck = {
  subject: "Workers",
  async run(context) {
    // Broken settings have a check of their own.
    const settings = attempt(() => openProject(context).settings())?.workers;
    if (!settings) return [];
    const remote = checkRemote(settings, context.env).then(
      () => ok(`the git remote ${withoutPassword(settings.gitRemote)} takes pushes`),
      failed("the git remote cannot be used"),
    );
    const onServer = async (): Promise<Observation[]> => {
      const server = new Server(settings, context);
      try {
        await server.listedWorkers();
        const live = await server.liveWorkers().then(
          (all) =>
            all.map(({ name, slots }) => ok(`${name} serves "${settings.taskQueue}" with ${counted(slots, "slot")}`)),
          (fault) => [failed("jobs cannot be sent")(fault)],
        );
        return [ok(`the Temporal server at ${settings.address} answers`), ...live];
      } finally {
        await server.close();
      }
    };
    return [
      ...(await onServer().catch((fault) => [failed("the Temporal server cannot be used")(fault)])),
      await remote,
    ];
  },
};
