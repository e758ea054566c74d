import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { RULES } from "../../src/guard/rules/index.ts";
import { defaultPolicy } from "../../src/settings/policy.ts";
import { guardedProject } from "../support/guarded-project.ts";

const { judgeCall, ruleFor, home, workspace, remove } = guardedProject();
afterAll(remove);

const changed = [join(workspace, "src/changed.ts"), join(workspace, "src/new.ts")];
const inWorktree = { isolatedFrom: [join(home, "other")] };
const PLACES = {
  "the user's checkout": {},
  "a detached run": { isDetached: true },
  "a shared worktree": inWorktree,
  "its own worktree": { ...inWorktree, isDetached: true, inherited: { uncommitted: changed, unstaged: changed } },
  "a read-only shell": { readOnlyShell: true },
  "a preset that has only git": {
    scopes: [
      {
        tool: "Bash",
        rules: [
          { pattern: "*", verdict: "deny" },
          { pattern: "git *", verdict: "allow" },
        ],
      },
    ],
  },
  "a policy against stashing and pushing": {
    policy: {
      ...defaultPolicy(),
      rules: ["Bash(git stash *)", "Bash(git push *)"].map((rule) => ({ verdict: "deny", rule, file: "f" })),
    },
  },
};
const COMMANDS = [...RULES.flatMap(({ stops }) => stops.slice(0, 2)), "git stash", "touch ../other/a"];
const SAMPLES = {
  path: "src/changed.ts",
  file: "src/same.ts",
  folder: "docs",
  branch: "mine",
  commit: "HEAD",
  pattern: "word",
  message: "Aside",
};
const adviceOn = (command, terms) => judgeCall("run_commands", { commands: [command] }, terms)?.safer ?? "";
const suggestedIn = (advice) =>
  [...advice.matchAll(/`(.+?)`/g)].map(([, it]) => it.replace(/<(\w+)>/g, (_, name) => SAMPLES[name]));

test.each(Object.entries(PLACES))("in %s, every command that a Safer suggests is allowed", (_, terms) => {
  const suggested = [...new Set(COMMANDS.flatMap((command) => suggestedIn(adviceOn(command, terms))))];
  expect(suggested.length).toBeGreaterThan(3);
  expect(suggested.filter((command) => ruleFor(command, terms))).toEqual([]);
});

test("in the user's checkout no advice is left out, so none is written in vain", () => {
  for (const { stops, safer } of RULES) expect(adviceOn(stops[0], { isDetached: true })).toBe(safer);
});

test("the stash is suggested only where it can be used", () => {
  const suggestsStash = Object.keys(PLACES).filter((place) =>
    /stash/.test(adviceOn("git checkout src/changed.ts", PLACES[place])),
  );
  expect(suggestsStash).toEqual(["the user's checkout", "a detached run", "a preset that has only git"]);
});
