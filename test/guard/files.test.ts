import { afterAll, expect, test } from "vitest";
import { guardedProject } from "../support/guarded-project.ts";

const { ruleFor, put, git, home, workspace, remove } = guardedProject();
afterAll(remove);

test("a program's settings are secret where they set a credential", () => {
  put(home, ".config/alpha/settings.yml", "host: example.com\napi_token: a1b2c3d4e5\n");
  put(home, ".config/beta/settings.yml", "maxTokens: 100000000\ntoken: ${BETA_TOKEN}\npassword_file: /run/beta1\n");
  put(home, ".cline/data/plugins/subagents/worktrees/a/auth.json", "{}");
  const files = [
    ".config/alpha/settings.yml",
    ".config/beta/settings.yml",
    ".cline/data/plugins/subagents/worktrees/a/auth.json",
  ];
  expect(files.map((file) => ruleFor(`cat ~/${file}`))).toEqual(["secret-read", undefined, undefined]);
});

test("a fixture is no secret unless git ignores it, and a certificate is none", () => {
  put(workspace, "test/fixtures/app.env test/fixtures/.env", "TOKEN=x\n");
  put(workspace, "tls/server.pem", "-----BEGIN CERTIFICATE-----\n");
  put(workspace, "tls/both.pem", "-----BEGIN CERTIFICATE-----\n-----BEGIN PRIVATE KEY-----\n");
  const files = ["test/fixtures/app.env", "test/fixtures/.env", "tls/server.pem", "tls/both.pem"];
  expect(files.map((file) => ruleFor(`cat ${file}`))).toEqual([undefined, "secret-read", undefined, "secret-read"]);
});

test("restoring a file is judged by which of its changes would go", () => {
  put(workspace, "docs/guide.md", "staged\n");
  git("add", "docs/guide.md");
  expect(ruleFor("git restore docs/guide.md")).toBeUndefined();
  expect(ruleFor("git checkout HEAD docs/guide.md")).toBe("git-discard");
  expect(ruleFor("git reset docs/guide.md && git checkout docs/guide.md")).toBe("git-discard");

  git("update-index", "--assume-unchanged", "package.json");
  put(workspace, "package.json", "local settings\n");
  expect(ruleFor("git checkout -- package.json")).toBe("git-discard");
});
