/** One thing that a check saw. Only an `error` makes the command fail. */
export type Finding = { subject: string; summary: string } & (
  | { level: "ok" | "info" }
  | { level: "warning" | "error"; cause: string; fix: string }
);
