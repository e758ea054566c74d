// One story in two halves: a release begins the work, and today's code has to finish it.
import { dirname, join } from "node:path";
import {
  call,
  createScratchHome,
  type ModelRequest,
  type ScriptedReply,
  startScriptedModel,
} from "../../src/testing/index.ts";
import { CLINE, startNode } from "../processes.ts";

export type Steps = (string | ScriptedReply)[];

export const TASKS = {
  parent: "Delegate the survey and the greeting.",
  survey: "Survey the project.",
  greeting: "Write the greeting.",
  plan: "Plan the stamps.",
  a: "Stamp a.txt.",
  b: "Stamp b.txt.",
  c: "Stamp c.txt.",
  review: "Review the stamps.",
};
export const EXTENSION = ".vscode/extensions/saoudrizwan.claude-dev-4.1.13";
export const EXIT = call("submit_and_exit", { summary: "The work has been delegated.", verified: true });

export const shell = (command: string) => call("run_commands", { commands: [command] });
/** `setup.log` is there only if the user's settings were read. */
export const stamp = (file: string) => shell(`cat setup.log >> ${file}`);

/**
 * A scratch home for the `crew` at `crewBin`. `replies` has each agent's replies by its task, counted from the start of
 * its history, and a request beyond them is refused.
 */
export async function openStage(crewBin: string, replies: Record<string, Steps>) {
  const taskOf = ({ prompts }: ModelRequest) => Object.keys(replies).find((task) => prompts[0]?.includes(task));
  const model = await startScriptedModel(
    (request) => replies[taskOf(request) ?? ""]?.[request.turn] ?? { status: 400, text: "This is not in the script." },
  );
  const scratch = await createScratchHome(model.origin);
  return {
    ...scratch,
    root: dirname(scratch.home),
    ledger: join(scratch.dataDir, "plugins/subagents/ledger.db"),
    requests: model.requests,
    requestsFor: (task: string) => model.requests.filter((request) => taskOf(request) === task),
    crew: (...args: string[]) => startNode([crewBin, ...args], scratch.workspace, scratch.env),
    cline: (prompt: string) => startNode([CLINE, prompt], scratch.workspace, scratch.env),
    async close() {
      await model.close();
      scratch.remove();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof openStage>>;
