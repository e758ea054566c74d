// The package's main entry. api.ts holds its types, and docs/api.md its manual.

import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { resolvePaths } from "../cline/files/paths.ts";
import { name } from "../crew/admission/start-fields.ts";
import { isActiveRun } from "../crew/find-run.ts";
import { randomCode } from "../crew/run-id.ts";
import { withoutBlanks } from "../formats/blanks.ts";
import { describeIssues } from "../formats/issues.ts";
import type { Run } from "../ledger/run.ts";
import { messageOf } from "../system/errors.ts";
import { isFolder } from "../system/read-file.ts";
import { TOOLS } from "../tools/definitions.ts";
import type * as Api from "./api.ts";
import { POLL_MS } from "./reading/run-reader.ts";
import { RunControl, STOP_PATIENCE_MS } from "./run-control.ts";
import { workspaceAt } from "./workspace.ts";

const status = z.enum([
  "queued",
  "running",
  "waiting",
  "completed",
  "failed",
  "stopped",
  "limit_reached",
  "interrupted",
]);
const INPUTS = {
  openCrew: z.strictObject({ cwd: z.string(), env: z.custom<Api.CrewOptions["env"]>(isEnvironment).optional() }),
  start: TOOLS.start_subagent.input.omit({ context: true, notifyParent: true, fallbackModels: true }),
  runWorkflow: TOOLS.run_workflow.input,
  get: z.strictObject({ id: name }),
  list: z.strictObject({ status: z.array(status).optional() }),
  undo: z.strictObject({ redo: z.boolean().optional() }),
  send: z.strictObject({ text: z.string() }),
  comment: z.strictObject({ text: z.string().optional() }),
};

export const openCrew: typeof Api.openCrew = async (given) => {
  const { cwd: folder } = checked("openCrew", given);
  const [cwd, env] = [resolve(folder), { ...(given.env ?? process.env) }];
  if (!isFolder(cwd)) throw new Error(`cwd is not a folder: ${cwd}`);
  const workspace = workspaceAt(cwd, env);
  const log = (fault: unknown) => process.emitWarning(messageOf(fault), "CrewWarning");
  const runs = new RunControl({ paths: resolvePaths(env), env, cwd, workspace, log }, { workspace });
  const conversation = `api-${randomCode(10)}`;
  const [calls, waits] = [new Set<Promise<unknown>>(), new Set<Promise<unknown>>()];
  const interrupted = new AbortController();
  let closing: Promise<void> | undefined;

  /** `close` lets calls finish before it interrupts the runs, and then lets waits read what came of that. */
  async function use<T>(work: () => T | Promise<T>, pending = calls): Promise<T> {
    if (closing) throw new Error("This crew is closed.");
    runs.refresh();
    const promise = Promise.resolve(work());
    pending.add(promise);
    return promise.finally(() => pending.delete(promise));
  }

  function stateOf(run: Run): Api.RunState {
    const { id, label, status, kind, parentId, model, reason, worktree, tokens, elapsedMs, ...more } =
      runs.summary(run);
    const request = more.request && { kind: more.request.kind, id: more.request.id, text: more.request.text };
    const cost = more.unpriced ? null : more.cost;
    return {
      id,
      label,
      status,
      kind,
      parentId,
      model,
      request,
      reason,
      worktree,
      undone: more.undone,
      tokens,
      cost,
      elapsedMs,
    };
  }

  function handleOf(id: string): Api.RunHandle {
    const decide = (verdict: "approve" | "deny") => (requestId?: string, comment?: string) =>
      use(() => {
        const { text } = checked("comment", { text: comment });
        if (requestId === undefined) runs.decide(verdict, id, text);
        else runs.decideCall(verdict, id, requestId, text);
      });
    return {
      id,
      status: () => use(() => stateOf(runs.get(id))),
      result: () =>
        use(async () => {
          const run = await runs.ended(id, interrupted.signal);
          if (isActiveRun(run)) throw new Error(`This crew was closed while ${id} works in another process.`);
          const { text, data, filesChanged, publications = [], notes, verification } = run.progress;
          return {
            ...(verification && { verification }),
            ...stateOf(run),
            status: run.status as Api.EndStatus,
            text,
            data,
            filesChanged,
            publications,
            notes,
          };
        }, waits),
      async *events() {
        const news = await use(() => runs.follow("start", id));
        for (; !closing; await sleep(POLL_MS)) {
          runs.refresh();
          // Read first, so that nothing written before its end is missed.
          const hasEnded = !isActiveRun(runs.get(id));
          yield* news().map(({ runId, type, detail }) => ({ runId, type, detail }));
          if (hasEnded) return;
        }
      },
      send: (text) => use(async () => void (await runs.send(id, checked("send", { text }).text))),
      stop: () =>
        use(async () => {
          runs.stop([id]);
          if (isActiveRun(await runs.ended(id, AbortSignal.timeout(STOP_PATIENCE_MS))))
            throw new Error(`The process of ${id} has not answered. The run stops when it does.`);
        }),
      approve: (requestId) => decide("approve")(requestId),
      deny: decide("deny"),
      undo: (options = {}) => use(async () => (await runs.undo(id, checked("undo", options).redo)).undo),
      diff: () => use(() => runs.diff(id)),
      merge: ({ here } = {}) =>
        use(async () => {
          const { merge } = await runs.merge(id, { here });
          return merge.outcome === "conflict" ? { outcome: merge.outcome, files: merge.files } : merge;
        }),
    };
  }

  return {
    start: (input) =>
      use(async () => handleOf((await (await runs.launcher()).start(checked("start", input), conversation)).runId)),
    runWorkflow: (input) =>
      use(async () => {
        const launcher = await runs.launcher();
        const { runId, warnings } = await launcher.runWorkflow(checked("runWorkflow", input), {}, conversation);
        for (const warning of warnings) log(warning);
        return handleOf(runId);
      }),
    get: (id) => use(() => handleOf(runs.find(checked("get", { id }).id).id)),
    list: (filter = {}) =>
      use(() => {
        const listed = typeof filter?.status === "string" ? { ...filter, status: [filter.status] } : filter;
        const { status: wanted = status.options } = checked("list", listed);
        return runs.here().flatMap((run) => (wanted.includes(run.status) ? handleOf(run.id) : []));
      }),
    close() {
      closing ??= (async () => {
        await Promise.allSettled(calls);
        await runs.stopHosting().finally(() => interrupted.abort());
        await Promise.allSettled(waits);
        await runs.close();
      })();
      return closing;
    },
  };
};

function checked<Name extends keyof typeof INPUTS>(method: Name, input: unknown): z.output<(typeof INPUTS)[Name]> {
  const schema = INPUTS[method];
  const { data, error } = schema.safeParse(withoutBlanks(input, schema, "person"));
  if (!error) return data as never;
  const issues = describeIssues(error, schema).map(({ message }) => message);
  throw new TypeError(`Invalid input for ${method}: ${issues.join("; ")}`);
}

/** `process.env` is no plain object, which Zod's records must be. */
function isEnvironment(env: unknown): boolean {
  return typeof env === "object" && Object.values(env ?? {}).every((value) => typeof (value ?? "") === "string");
}
