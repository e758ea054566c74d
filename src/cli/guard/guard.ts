import { realpathSync } from "node:fs";
import { onlyTheUserCan } from "../../app/only-user.ts";
import { openGuard } from "../../app/open-guard.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { faultsOf } from "../../guard/examples.ts";
import { describe } from "../../guard/judge.ts";
import { counted } from "../../text/figures.ts";
import { say, sayJson } from "../terminal.ts";
import { currentWorkspace } from "../workspace.ts";

const SHOWN_ACTIONS = 30;

export const guardHere = (paths: Paths) =>
  openGuard("hook", { paths, env: process.env, workspace: currentWorkspace(), cwd: realpathSync(process.cwd()) });

export async function explainCommand(
  paths: Paths,
  command: string,
  { readOnly, detached }: { readOnly: boolean; detached: boolean },
): Promise<void> {
  const guard = guardHere(paths);
  const policy = await guard.policy();
  const { objection, actions } = guard.judge(
    { session: "", readOnlyShell: readOnly, isDetached: detached, requests: () => [{ kind: "run", command }] },
    policy,
  );
  const deeds = [...new Set(actions.map(describe))];
  const lines = [
    objection
      ? `${objection.verdict} (${objection.rule}): ${objection.subject}\n${objection.reason}\nSafer: ${objection.safer}`
      : "allow",
    ...(deeds.length > 0 ? ["", "It would:", ...deeds.slice(0, SHOWN_ACTIONS).map((deed) => `  ${deed}`)] : []),
    ...(deeds.length > SHOWN_ACTIONS ? [`  and ${deeds.length - SHOWN_ACTIONS} more`] : []),
    ...[...policy.problems, ...policy.ignored].map((note) => `\nNote: ${note}`),
  ];
  say(lines.join("\n"));
}

export async function testCommand(paths: Paths): Promise<void> {
  const guard = guardHere(paths);
  const policy = await guard.policy();
  const terms = { context: guard.context(policy), policy };
  const faults = policy.rules.flatMap((rule) =>
    faultsOf(rule, terms).map((fault) => `${rule.file}: ${rule.verdict} ${rule.rule}: ${fault}`),
  );
  const examples = policy.rules.flatMap(({ matches = [], misses = [] }) => [...matches, ...misses]).length;
  const failures = [...policy.problems, ...faults];
  const summary = `${counted(policy.rules.length, "rule")}, ${counted(examples, "example")}, ${counted(failures.length, "fault")}.`;
  say([...failures, ...policy.ignored, summary].join("\n"));
  if (failures.length > 0) process.exitCode = 1;
}

export function allowCommand(paths: Paths, id?: string): void {
  onlyTheUserCan("allow a call");
  say(guardHere(paths).heldCalls.allow(currentWorkspace(), id));
}

export function logCommand(
  paths: Paths,
  options: { limit: number; events: boolean; json: boolean; all: boolean },
): void {
  const workspace = currentWorkspace();
  const entries = guardHere(paths)
    .log.read(options.events)
    .filter((entry) => options.all || entry.workspace === workspace)
    .slice(-options.limit);
  const lines = entries.map(({ at, kind, by, rule, text }) =>
    [at.slice(0, 19), kind, by, rule, text].filter(Boolean).join("  "),
  );
  if (options.json) sayJson(entries);
  else say(lines.join("\n") || `Nothing is recorded${options.all ? "" : " for this workspace"}.`);
}
