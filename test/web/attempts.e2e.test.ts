import { expect, onTestFinished } from "vitest";
import { startUi } from "../../scripts/browser.ts";
import { createFakeWorld } from "../support/fake-world.ts";
import { actThenSay, shell } from "../support/steps.ts";
import { openTerminal } from "../support/terminal.ts";
import { gate } from "../support/world.ts";
import { itemOf } from "../workflow/landing-support.ts";
import { withBrowser } from "./stage.ts";

const { test, open } = withBrowser();

test("a pilot and the tries' table show in the terminal and on the page while the run goes on", async () => {
  const world = await createFakeWorld();
  onTestFinished(() => world.close());
  const done = { text: "Done.", usage: { input: 100, output: 10, cost: 0.5 } };
  const rest = gate(done);
  const changer = world.role(
    actThenSay(
      (request) => shell(`echo made > ${itemOf(request)}.txt`),
      (request) => (itemOf(request) === "a" ? done : rest()),
    ),
  );
  const builder = world.role(
    actThenSay(({ model }) => (model === "idle" ? "Fine." : shell(`echo ${model} > out.txt`))),
  );
  world.workflow("w", {
    steps: {
      each: {
        preset: "anvil",
        task: `${changer.task} <<{{item}}>>`,
        foreach: ["a", "b", "c"],
        pilot: 1,
        isolation: "worktree",
      },
      best: { preset: "anvil", task: builder.task, needs: ["each"], attempts: 2, attemptModels: ["busy", "idle"] },
      ship: { needs: ["best"], approve: "Ship it?" },
    },
  });
  const { output } = await world.crew(["run", "-w", "w", "--dry-run"]);
  expect(output).toMatch(/a pilot of 1 item goes first.*2 attempts on \S+busy, \S+idle/s);

  const terminal = openTerminal(world, [world.crewBin, "run", "-w", "w"], { cols: 140 });
  await terminal.shows(/Forecast for the other 2 items: over \$1\.00.*\+made.*1 of 3 done, forecast over \$1\.00/s);
  const page = await open((await startUi(world.workspace, world.env)).link);
  await page.sees(".workflow", "The pilot of each: forecast over $1.00");

  await page.choose("w");
  await page.sees(".panel .table", "1 file changed");
  await page.sees(".panel", "+made");

  rest.open();
  await page.row("try 2").filter({ hasText: "not chosen" }).waitFor();
  await page.sees(".panel", "Try 1 of 2 was chosen by the checks.");
  await page.sees(".panel .deed:last-child .table", "1 (chosen)");
  await terminal.shows(/\| 1 \(chosen\) \|.*busy.*Ship it\?/s);
  await world.crew(["approve"]);
  expect(await terminal.exited).toBe(0);
});
