import { expect } from "vitest";
import { PROGRESS } from "../../bench/staged-runs.ts";
import { createStage, withBrowser } from "./stage.ts";

const { test, open } = withBrowser();

test("once asked to, the page raises one notification for each wait for the user and each top-level end", async () => {
  const stage = await createStage();
  stage.ledger.finish(stage.add("earlier"), "completed", PROGRESS);
  const top = stage.add("job");
  const step = stage.add("step", { parentId: top });
  const page = await open((await stage.ui()).link);
  await page.sees(".label", "job");
  // A browser without a desktop shows none, so a stand-in keeps their titles.
  await page.evaluate(() => {
    globalThis.raised = [];
    globalThis.Notification = class extends EventTarget {
      static requestPermission = async () => "granted";
      constructor(title) {
        super();
        globalThis.raised.push(title);
      }
    };
  });
  await page.button("Notify me").click();
  await page.button("Stop notifying").waitFor();
  stage.ask(step, "abcd", "run_commands: make");
  await page.sees(".banner", "step needs your approval");
  stage.ledger.finish(step, "completed", PROGRESS);
  const { runs } = stage.ledger;
  const raised = () => expect.poll(() => page.evaluate(() => globalThis.raised), { timeout: 45_000 });
  runs.setSpec(top, { ...runs.spec(top), detached: true });
  runs.update(top, { ...PROGRESS, request: { kind: "question", id: "efgh", text: "Which?" } }, "waiting");
  await raised().toHaveLength(2);
  stage.ledger.finish(top, "failed", PROGRESS);
  await raised().toEqual(["step needs your approval", "job asks a question", "job: failed"]);
});
