import type { Place } from "../app/project.ts";
import type { Finding } from "./finding.ts";

export interface Patient extends Place {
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
  run(patient: Patient): Observation[] | Promise<Observation[]>;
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
