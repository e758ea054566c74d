import { expect, test } from "vitest";
import { guardForChildren } from "../../src/app/child-guard.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { snapshotOf, TrustStore } from "../../src/settings/trust.ts";
import { folderWith } from "../support/folder.ts";

test("a trusted hook's script is guarded in a worktree too, since merging a change would switch the hook off", async () => {
  const { at } = folderWith({ "app/hook.sh": "true", "copy/hook.sh": "true", "nested/hook.sh": "true" });
  const env = { HOME: at("home") };
  const paths = resolvePaths(env);
  new TrustStore(paths.trust).set(at("app"), snapshotOf(at("app"), ["hook.sh"]));
  const guard = guardForChildren({ paths, env, workspace: at("app"), cwd: at("app") });
  async function refusalOf(file, folder, repo) {
    const call = { name: "editor", input: { path: at(`${folder}/${file}`), old_text: "true", new_text: "false" } };
    const worktree = repo && { path: at(folder), repo: at(repo) };
    return (await guard.screen(call, { runId: "crew_a", cwd: at(folder), access: {}, worktree })).refusal;
  }

  expect(await refusalOf("hook.sh", "app")).toContain("self-protection");
  expect(await refusalOf("other.sh", "copy", "app")).toBeUndefined();
  expect(await refusalOf("hook.sh", "copy", "app")).toContain("self-protection");
  expect(await refusalOf("hook.sh", "nested", "copy")).toContain("self-protection");
});
