import { systemShell } from "../../src/shell/shell.ts";
import { CheckRunner } from "../../src/verify/check-runner.ts";
import { repositoryWith } from "../worktree/repository.ts";

/** A scratch repository, and a way to run checks on its trees. */
export function projectWith(files) {
  const { user, scratch, env } = repositoryWith(files);
  const runnerOf = (commands, prepare = undefined, variables = {}) =>
    CheckRunner.open({
      cwd: user.at(),
      commands,
      timeoutSeconds: 60,
      worktrees: { link: ["**/node_modules"], copy: [], prepare },
      scratch: scratch.at("trees"),
      shell: systemShell(),
      env: { ...env, ...variables },
      signal: new AbortController().signal,
      memory: new Map(),
    });
  return { user, scratch, runnerOf };
}
