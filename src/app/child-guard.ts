import { isDenied } from "../catalog/access.ts";
import { requestsOf } from "../cline/messages/tool-requests.ts";
import type { ChildGuard } from "../crew/child/runner.ts";
import { native, portable, real } from "../guard/paths.ts";
import { publicationsIn } from "../guard/publications.ts";
import { hooksForChildren } from "../hooks/child-hooks.ts";
import { defaultPolicy } from "../settings/policy.ts";
import type { Environment } from "../system/environment.ts";
import { inheritedChanges } from "../worktree/inherited.ts";
import type { WorktreeLocation } from "../worktree/location.ts";
import { openGuard } from "./open-guard.ts";
import type { ProjectOptions } from "./project.ts";

/** Children do not load the guard entry, so the crew puts their calls to the same engine. */
export function guardForChildren(project: ProjectOptions): ChildGuard {
  const guard = openGuard("subagent", project);
  return {
    hooks: hooksForChildren(guard, project.workspace, project.env),
    expectCalls: (runId) => guard.presence.announce(runId),
    async screen({ name, input }, { runId, cwd, access, worktree, isDetached }) {
      // Cline can hide a tool only by its whole name.
      if (isDenied(name, access)) return { refusal: `You may not use ${name}.`, writes: [], deletes: [] };
      const { refusal, actions, judgement, held } = await guard.screen({
        session: runId,
        cwd,
        worktree,
        isDetached,
        findInherited: worktree?.id === runId ? () => inheritedIn(worktree, project.env) : undefined,
        readOnlyShell: access.readOnlyShell,
        scopes: access.scopes,
        confined: access.confined,
        requests: () => requestsOf(name, input),
      });
      const pathsTo = (kind: "write" | "delete") => actions.flatMap((it) => (it.kind === kind ? native(it.path) : []));
      return {
        refusal,
        writes: pathsTo("write"),
        deletes: pathsTo("delete"),
        publications: judgement && publicationsIn(judgement),
        held: held && {
          id: held.id,
          isGranted: () => guard.heldCalls.isGranted(held),
          answer: (isGranted) => guard.heldCalls.answer(held, isGranted),
        },
      };
    },
    publicationsOf: (command, cwd) =>
      publicationsIn(guard.judge({ session: "", cwd, requests: () => [{ kind: "run", command }] }, defaultPolicy())),
  };
}

async function inheritedIn(worktree: WorktreeLocation, env: Environment) {
  const changes = await inheritedChanges(worktree, env);
  const root = real(portable(worktree.path));
  const paths = (names: string[]) => names.map((name) => `${root}/${name}`);
  return changes && { uncommitted: paths(changes.uncommitted), unstaged: paths(changes.unstaged) };
}
