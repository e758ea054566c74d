import { setTimeout as sleep } from "node:timers/promises";
import { openSite } from "../app/project.ts";
import type { Paths } from "../cline/files/paths.ts";
import { hasLeftovers } from "../crew/child/background.ts";
import { briefing } from "../crew/child/briefing.ts";
import { findRun } from "../crew/find-run.ts";
import { orderStop } from "../crew/host/orders.ts";
import { checkedMessage, orderMessage } from "../crew/host/user-message.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { loadSettings } from "../settings/load.ts";
import { plain } from "../text/plain.ts";
import { headlineOf } from "../view/story.ts";
import { onlyTheUserCan } from "./only-user.ts";
import { readWords, say, warn } from "./terminal.ts";
import { withLedger } from "./with-ledger.ts";
import { currentWorkspace } from "./workspace.ts";

const STOP_PATIENCE_MS = 20_000;

export function stopCommand(paths: Paths, names: readonly string[]): Promise<void> {
  onlyTheUserCan("use crew stop (an agent has stop_subagent)");
  return withLedger(paths, async (ledger) => {
    const here = ledger.runs.inWorkspace(currentWorkspace());
    const runs =
      names.length > 0
        ? names.map((name) => findRun(ledger, here, name))
        : here.filter((run) => isActive(run.status) || hasLeftovers(run));
    if (runs.length === 0) say("Nothing is running here.");
    // Whoever stops everything wants no more spent, so the results wake no parent.
    if (names.length === 0)
      for (const { conversation, status } of runs) if (isActive(status)) ledger.notices.mute(conversation);
    ledger.transaction(() => {
      for (const { id } of runs) orderStop(ledger, id, "The user stopped it.");
    });
    const deadline = Date.now() + STOP_PATIENCE_MS;
    for (const run of runs) {
      const { id, label, status: before } = run;
      for (; isActive(ledger.runs.get(id).status) && Date.now() < deadline; await sleep(50)) ledger.recover();
      const { status } = ledger.runs.get(id);
      if (isActive(status)) process.exitCode = 1;
      const outcome = isActive(status) ? "its process has not answered. It stops when that does" : status;
      const leftovers = hasLeftovers(run) ? " What it left running is stopped." : "";
      say(`${plain(label)} (${id}): ${isActive(before) ? outcome : `had already ended as ${status}`}.${leftovers}`);
    }
  });
}

export async function sendCommand(paths: Paths, name: string, words: readonly string[]): Promise<void> {
  onlyTheUserCan("use crew send (an agent has message_subagent)");
  const text = checkedMessage(await readWords(words));
  await withLedger(paths, async (ledger) => {
    const run = findRun(ledger, ledger.runs.inWorkspace(currentWorkspace()), name);
    if (!isActive(run.status)) return continueHere(paths, ledger, run, text);
    orderMessage(ledger, run.id, text);
    say(`${run.progress.request?.kind === "question" ? "Answered" : "Sent to"} ${plain(run.label)} (${run.id}).`);
  });
}

/** An ended run has no process to read a message, so this one becomes its host. */
async function continueHere(paths: Paths, ledger: Ledger, { id, conversation, workspace }: Run, text: string) {
  const { kind, planMode } = ledger.runs.spec(id);
  if (kind === "workflow") throw new Error(`${id} is a workflow. To go on with it: crew run --resume ${id}`);
  const [{ openCrew }, { follow, userIn }] = await Promise.all([import("../app/open-crew.ts"), import("./follow.ts")]);
  const { env } = process;
  const place = openSite({ paths, env, workspace, cwd: workspace });
  const settings = () => loadSettings(place.sources);
  const crew = openCrew({ conversation, place, paths, env, ledger, settings, onFault: warn });
  try {
    const lastEvent = ledger.runs.lastEventId();
    crew.message(id, { prompt: briefing.fromUser(text), notifyParent: false }, { ...userIn(conversation), planMode });
    const { run, exitCode } = await follow(crew, id, lastEvent);
    console.log(plain(run.progress.text));
    console.error(headlineOf(ledger, run));
    process.exitCode = exitCode;
  } finally {
    await crew.dispose();
  }
}
