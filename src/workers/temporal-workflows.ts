// Temporal runs this file in an isolate of its own, so it is built apart and imports only types of ours.

import {
  ActivityCancellationType,
  ActivityFailure,
  isCancellation,
  proxyActivities,
  rootCause,
  TimeoutFailure,
} from "@temporalio/workflow";
import type { Heartbeat, JobInput, JobOutput } from "./protocol.ts";

const ATTEMPTS = 5;

export async function crewJob(input: JobInput): Promise<JobOutput> {
  const { runJob } = proxyActivities<{ runJob(input: JobInput): Promise<JobOutput> }>({
    // The subagent's own limits end it long before.
    startToCloseTimeout: "30 days",
    heartbeatTimeout: input.lostAfterSeconds * 1000,
    // A job that is stopped still hands in what it has done.
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: { maximumAttempts: ATTEMPTS, initialInterval: "1 s", backoffCoefficient: 2 },
  });
  try {
    return await runJob(input);
  } catch (error) {
    if (isCancellation(error)) return {};
    const cause = error instanceof ActivityFailure ? error.cause : undefined;
    if (!(cause instanceof TimeoutFailure)) return { fault: rootCause(error) };
    const last = cause.lastHeartbeatDetails as Heartbeat | undefined;
    return { fault: `The last of its ${ATTEMPTS} attempts lost its worker.`, lastHeartbeat: last };
  }
}

/** Only a live worker can answer it, and one does even while all its slots are taken. */
export async function crewPing(): Promise<void> {}
