import { rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";
import { discardRun } from "../../crew/worktrees/merging.ts";
import { isUnmerged } from "../../crew/worktrees/run-worktree.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Environment } from "../../system/environment.ts";
import { counted } from "../../text/figures.ts";
import { checkRemote } from "../check.ts";
import { identityOf, type JobInput, ownVersion } from "../protocol.ts";
import { loadSdk, locateSdk } from "../sdk.ts";
import { connectionOptions, type Machine, requireWorkerSettings, Server } from "../server.ts";
import { Attempt, type WorkerParts } from "./attempt.ts";
import { JOB_CONVERSATION } from "./job-subagent.ts";
import { WorkerRepository } from "./worker-repository.ts";

export interface Serving extends Omit<WorkerParts, "server" | "repository"> {
  slots: number;
}

/** Does jobs until `closing` is aborted. It throws at once where it could do none. */
export async function serve({ slots, ...parts }: Serving, machine: Machine): Promise<void> {
  const { name, closing, say } = parts;
  const settings = requireWorkerSettings(parts.settings(), machine.paths);
  const { NativeConnection, Runtime, DefaultLogger, Worker } = loadSdk("worker", machine.paths);
  const inSdk = createRequire(locateSdk("worker", machine.paths));
  const { Context }: typeof import("@temporalio/activity") = inSdk("@temporalio/activity");
  const server = new Server(settings, machine);
  try {
    await Promise.all([server.listedWorkers(), checkRemote(settings, machine.env)]);
    const repository = await WorkerRepository.open(settings.gitRemote, machine);
    await discardLeftJobs(parts.ledger, machine.env);

    // Its own log would repeat each fault of a job, and each try to reach a server that is away.
    Runtime.install({
      logger: new DefaultLogger("ERROR", () => {}),
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: "off" } },
    });
    const connection = await NativeConnection.connect(connectionOptions(settings, machine));
    const worker = await Worker.create({
      connection,
      namespace: settings.namespace,
      taskQueue: settings.taskQueue,
      identity: identityOf({ name, slots, version: ownVersion() }),
      workflowsPath: join(PACKAGE_ROOT, "dist", "temporal-workflows.mjs"),
      bundlerOptions: {
        // That file lies in this package, and Temporal's own may not.
        webpackConfigHook(config) {
          config.resolve?.modules?.push(join(dirname(inSdk.resolve("@temporalio/workflow/package.json")), "..", ".."));
          return config;
        },
      },
      // A job's workflow is two steps, so any worker can take the second, also when this one has died.
      maxCachedWorkflows: 0,
      maxConcurrentActivityTaskExecutions: slots,
      // A worker that is cut off still seems to be asking, and each of its open requests would swallow an attempt.
      maxConcurrentActivityTaskPolls: 1,
      maxConcurrentWorkflowTaskPolls: 2,
      maxHeartbeatThrottleInterval: "5 s",
      activities: {
        runJob: (input: JobInput) => new Attempt(input, Context.current(), { ...parts, server, repository }).run(),
      },
    });
    say(
      `The worker ${name} serves the queue "${settings.taskQueue}" at ${settings.address}, with ${counted(slots, "slot")}.`,
    );
    await worker.runUntil(async () => {
      if (!closing.aborted) await new Promise((resolve) => closing.addEventListener("abort", resolve));
    });
    await connection.close();
    await rm(repository.spares, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    await server.close();
  }
}

/** The jobs of a worker that was killed have gone to others. */
async function discardLeftJobs(ledger: Ledger, env: Environment): Promise<void> {
  ledger.recover();
  for (const run of ledger.search.notable()) {
    const isLeft = run.conversation.startsWith(JOB_CONVERSATION) && run.status === "interrupted" && isUnmerged(run);
    if (isLeft) await discardRun(ledger, run.id, env).catch(() => {});
  }
}
