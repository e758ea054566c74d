import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ProjectOptions } from "../app/project.ts";

/** One thing that a check saw. Only an `error` makes the command fail. */
export type Finding = { subject: string; summary: string } & (
  | { level: "ok" | "info" }
  | { level: "warning" | "error"; cause: string; fix: string }
);

export interface DoctorContext extends ProjectOptions {
  /** For whatever a check must write. It is removed afterwards. */
  scratch: string;
  /** Replaces the search for editors. */
  extensionsDir?: string;
}

type Each<Union> = Union extends Finding ? Omit<Union, "subject"> & { subject?: string } : never;
/** A finding whose subject, if it names none, is that of its check. */
export type Observation = Each<Finding>;

export interface DoctorCheck {
  subject: string;
  run(context: DoctorContext): Observation[] | Promise<Observation[]>;
}

export const ok = (summary: string): Observation => ({ level: "ok", summary });
export const info = (summary: string): Observation => ({ level: "info", summary });
export const warning = (summary: string, cause: string, fix: string): Observation => ({
  level: "warning",
  summary,
  cause,
  fix,
});
export const error = (summary: string, cause: string, fix: string): Observation => ({
  level: "error",
  summary,
  cause,
  fix,
});

export const about = (subject: string, observations: readonly Observation[]): Finding[] =>
  observations.map((observation) => ({ subject, ...observation }));

export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "crew-doctor-")));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
