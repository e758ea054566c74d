import { chmodSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tellOfBlock } from "../../src/app/notify/tell-of-block.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { readHookPayload } from "../../src/cline/messages/hook-payload.ts";
import { UnseenBlocks } from "../../src/file-hook/unseen-blocks.ts";
import { ALLOWED, fromEditor } from "../support/file-hook.ts";
import { folderWith } from "../support/folder.ts";

const BLOCK = { cancel: true, errorMessage: "It would lose work." };
const TOLD = { reply: { cancel: false, contextModification: expect.stringContaining(BLOCK.errorMessage) } };

function hooks() {
  const blocks = new UnseenBlocks(folderWith().at());
  return (event, reply = ALLOWED, fields = {}) =>
    blocks.carry(event, readHookPayload(JSON.stringify({ ...fromEditor("run_commands", {}), ...fields })), reply);
}

test("the user hears once, and the model of that task alone until a tool's hook has carried it", () => {
  const on = hooks();
  expect(on("PreToolUse", BLOCK)).toEqual({ reply: BLOCK });
  expect(on("TaskCancel").forUser).toBe(BLOCK.errorMessage);
  expect(on("PreToolUse", ALLOWED, { taskId: "another" })).toEqual({ reply: ALLOWED });
  expect(on("TaskStart")).toEqual({ reply: ALLOWED });
  expect(on("UserPromptSubmit")).toEqual(TOLD);
  expect(on("TaskCancel").forUser).toBeUndefined();
  expect(on("PreToolUse")).toEqual(TOLD);
  expect(on("PreToolUse")).toEqual({ reply: ALLOWED });
});

test.for([
  ["the legacy engine", fromEditor("execute_command", {})],
  ["the CLI", { hookName: "tool_call" }],
])("nothing is kept for %s", ([, fields]) => {
  const on = hooks();
  on("PreToolUse", BLOCK, fields);
  expect([on("TaskCancel"), on("PreToolUse")]).toEqual([{ reply: ALLOWED }, { reply: ALLOWED }]);
});

test("without a notify command the reason goes to the desktop, as text", async () => {
  const home = folderWith({ "bin/notify-send": '#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/shown"' });
  chmodSync(home.at("bin/notify-send"), 0o755);
  const env = { HOME: home.at(), PATH: home.at("bin"), DISPLAY: "none" };
  await tellOfBlock({ paths: resolvePaths(env), env, workspace: home.at(), cwd: home.at() }, "conv", "-a <b> & $(c)");
  expect(readFileSync(home.at("shown"), "utf8")).toMatch(/^--\n.*guard.*\n-a &lt;b> &amp; \$\(c\)\n$/);
});
