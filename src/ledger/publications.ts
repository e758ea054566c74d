import type { Progress, Publication } from "./run.ts";
import type { Runs } from "./runs.ts";

/** A run's own, then those of every run below it. */
export function publicationsOf(runs: Runs, id: string, { publications = [] }: Progress): Publication[] {
  return [
    ...publications.filter(({ sessionId }) => sessionId === id),
    ...runs.childrenOf(id).flatMap((child) => publicationsOf(runs, child.id, child.progress)),
  ];
}

/** The same, as the part of its progress that an ended run keeps. */
export function withPublications(runs: Runs, id: string, progress: Progress): Progress {
  const publications = publicationsOf(runs, id, progress);
  return publications.length > 0 ? { ...progress, publications } : progress;
}
