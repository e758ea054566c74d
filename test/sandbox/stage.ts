import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openGuard } from "../../src/app/open-guard.ts";
import { openSandbox } from "../../src/app/open-sandbox.ts";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { DEFAULT_SETTINGS } from "../../src/settings/schema.ts";
import { createScratchHome } from "../../src/testing/index.ts";
import { environmentIn } from "../../src/worktree/command-environment.ts";
import { Worktree } from "../../src/worktree/worktree.ts";
import { endProcessesIn } from "../support/world.ts";

/** A scratch home, and the real sandbox around its workspace, with no model. */
export async function createStage(variables = {}) {
  const scratch = await createScratchHome("http://127.0.0.1:9");
  onTestFinished(() => endProcessesIn(scratch.home).then(scratch.remove));
  const { workspace, home } = scratch;
  const env = { ...scratch.env, ...variables };
  const project = { workspace, cwd: workspace, env, paths: resolvePaths(env) };
  return {
    ...scratch,
    paths: project.paths,
    inHome: (path, text) => (text === undefined ? join(home, path) : scratch.write(join(home, path), text)),
    log: () => openGuard("hook", project).log.read(false),
    /** Runs the commands of one run. */
    shell({ isReadOnly = false, worktree = undefined, ...sandbox } = {}) {
      const settings = { ...DEFAULT_SETTINGS, sandbox: { mode: "on", write: [], ...sandbox } };
      const shell = openSandbox(project).shell({ runId: home, spec: { worktree }, settings }, isReadOnly);
      return async (command, options = {}) =>
        shell.run(command, {
          cwd: worktree?.path ?? workspace,
          env: await environmentIn(worktree, env),
          signal: new AbortController().signal,
          timeoutSeconds: 100,
          maxOutputChars: 20_000,
          owners: [home],
          ...options,
        });
    },
    async worktree() {
      const location = { id: "w", repo: workspace, path: join(project.paths.worktrees, "w") };
      await new Worktree(location, env).open(DEFAULT_SETTINGS.worktrees);
      return location;
    },
  };
}

/** A server on loopback, or on a Unix socket, for the length of the test. */
export async function serve(answer, socket = undefined) {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.end(typeof answer === "function" ? answer(url) : answer);
  });
  await once(socket ? server.listen(socket) : server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { port: server.address().port, requests };
}

/** A command that prints what a port on loopback answers. */
export const get = (port) => `curl -sS -m 30 http://127.0.0.1:${port}/`;
