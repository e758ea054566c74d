import { expect, onTestFinished, test, vi } from "vitest";
import { hostCrew } from "../../src/app/host-crew.ts";
import { openProject } from "../../src/app/project.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { userCaller } from "../../src/crew/caller.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import { createScratchHome, SCRIPTED } from "../../src/testing/index.ts";

const caller = userCaller("c", SCRIPTED);

async function openedCrew() {
  const { workspace, env, write, remove } = await createScratchHome("http://127.0.0.1:1");
  write(".cline/agents/phantom.md", "---\nname: phantom\ndescription: Looks.\n---\nLook.");
  const paths = resolvePaths(env);
  const ledger = new Ledger(paths);
  const project = {
    ...openProject({ workspace, cwd: workspace, paths, env }),
    models: { saved() {}, async load() {} },
  };
  const crew = hostCrew({ conversation: "c", project, ledger, runner: { dispose() {} } });
  onTestFinished(async () => {
    await crew.dispose();
    ledger.close();
    remove();
  });
  return crew;
}

test("a run that was admitted and cannot be claimed fails, and does not stay queued", async () => {
  const crew = await openedCrew();
  const { runs } = crew.ledger;
  vi.spyOn(runs, "claim").mockImplementation(() => {
    throw new Error("database is locked");
  });
  const { runId } = await crew.start({ task: "Look." }, caller);
  await expect
    .poll(() => runs.get(runId), { timeout: 10_000 })
    .toMatchObject({ status: "failed", progress: { reason: "database is locked" } });
});

test("a run is not admitted if its session ended while it was planned", async () => {
  const crew = await openedCrew();
  const refused = expect(crew.start({ task: "Look." }, caller)).rejects.toThrow("The session is ending.");
  await crew.dispose();
  await refused;
  expect(crew.ledger.runs.inConversation("c")).toEqual([]);
});
