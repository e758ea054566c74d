import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { installHookFiles } from "../../src/file-hook/hook-files.ts";
import { ALLOWED, answerOf, BAD, blocked, fromEditor, says } from "../support/file-hook.ts";
import { createWorld } from "../support/world.ts";

let world;
beforeAll(async () => {
  world = await createWorld({ install: false });
});
afterAll(() => world.close());

describe("crew hooks", () => {
  const folder = () => join(world.workspace, ".clinerules/hooks");
  /** As the extension starts it: the file itself, here with no Node on the PATH. */
  const viaFile = (command, file = join(folder(), "PreToolUse")) =>
    answerOf(world, file, [], fromEditor("execute_command", { command }), { ...world.env, PATH: "/nowhere" });

  test("install refuses a hook that it did not write, --adopt keeps it running, and uninstall restores it", async () => {
    const theirs = `#!/bin/sh\nread -r input\ncase $input in *theirs*) ${says({ cancel: true, errorMessage: "adopted says no" })};; esac\n`;
    world.write(".clinerules/hooks/PreToolUse", theirs, 0o750);
    world.write("AGENTS.md", "# Ours\n");
    expect(await world.crew(["hooks", "install"])).toEqual({ code: 1, output: expect.stringContaining("--adopt") });
    expect(readdirSync(folder())).toEqual(["PreToolUse"]);

    for (const flags of [["--adopt"], []])
      expect((await world.crew(["hooks", "install", "--agents-md", ...flags])).code).toBe(0);
    expect(world.read("AGENTS.md").match(/^# Ours|crew guard: begin|git reset --hard/g)).toHaveLength(3);
    expect(await viaFile("ls")).toEqual(ALLOWED);
    expect(await viaFile(BAD)).toEqual(blocked(/git-discard/));
    expect(await viaFile("echo theirs")).toEqual(blocked(/adopted says no/));

    await world.crew(["hooks", "uninstall"]);
    expect([readdirSync(folder()), world.read(".clinerules/hooks/PreToolUse"), world.read("AGENTS.md")]).toEqual([
      ["PreToolUse"],
      theirs,
      "# Ours\n",
    ]);
    expect(statSync(join(folder(), "PreToolUse")).mode & 0o777).toBe(0o750);
  });

  test("--global writes to the folder that both hosts read", async () => {
    const file = join(world.home, "Documents/Cline/Hooks/PreToolUse");
    await world.crew(["hooks", "install", "--global"]);
    expect(await viaFile(BAD, file)).toEqual(blocked(/git-discard/));
    await world.crew(["hooks", "uninstall", "--global"]);
    expect(existsSync(file)).toBe(false);
  });

  test("the file blocks when crew is gone, whatever its path holds, and Windows gets .ps1 files only", async () => {
    const launcher = { node: process.execPath, crew: "/gone/it's $(echo > injected)/crew.mjs", adopt: false };
    rmSync(folder(), { recursive: true, force: true });
    installHookFiles({ ...launcher, folder: folder(), isWindows: false });
    expect(await viaFile("ls")).toEqual(blocked(/could not start/));
    expect(existsSync(join(world.workspace, "injected"))).toBe(false);
    const windows = join(world.home, "windows");
    installHookFiles({ ...launcher, folder: windows, isWindows: true });
    expect(readdirSync(windows).filter((name) => !name.endsWith(".ps1"))).toEqual([]);
    expect(readFileSync(join(windows, "PreToolUse.ps1"), "utf8")).toContain(
      "'/gone/it''s $(echo > injected)/crew.mjs'",
    );
  });
});
