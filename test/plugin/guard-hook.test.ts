import { expect, onTestFinished, test, vi } from "vitest";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { GuardHook } from "../../src/plugin/guard-hook.ts";
import { folderWith } from "../support/folder.ts";

function checkpointIn(workspace) {
  const { at } = folderWith({ "app/a": "" });
  const place = {
    paths: resolvePaths({ HOME: at("home") }),
    session: "s",
    workspace: at(workspace),
    cwd: at(workspace),
  };
  const checkpoint = new GuardHook({ ...place, env: process.env }, place.session, () => {});
  return (tool, input) => checkpoint.check("s", "call", tool, input);
}

const skipped = (pattern) => ({ skip: true, reason: expect.stringMatching(pattern) });

test("in the plugin, an engine that is late blocks the call, and the next one is judged", async () => {
  const check = checkpointIn("app");
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const verdict = check("run_commands", "ls");
  vi.advanceTimersByTime(2_900);
  expect(await verdict).toEqual(skipped(/no answer within/));
  expect(await check("run_commands", { commands: 5 })).toEqual(skipped(/unreadable.*no shape/));
  expect(await check("run_commands", "ls")).toBeUndefined();
});

test("an engine that cannot start blocks the guarded tools only", async () => {
  const check = checkpointIn("missing");
  expect(await check("run_commands", "ls")).toEqual(skipped(/guard-fault.*ENOENT/));
  expect(await check("ask_question", {})).toBeUndefined();
});
