import type PQueue from "p-queue";

export type Release = () => void;

/** Takes one of the queue's places until it is released or `signal` aborts. `urgent` goes to the front. */
export function takeSlot(queue: PQueue, signal: AbortSignal | undefined, urgent: boolean): Promise<Release> {
  return new Promise((granted, refused) => {
    queue.add(() => new Promise<void>(granted), { signal, priority: Number(urgent) }).catch(refused);
  });
}
