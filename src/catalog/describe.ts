import { describeScope } from "../settings/rule-syntax.ts";
import type { Access } from "./access.ts";

/** On one line, for a person or a model. */
export function describeAccess({
  tools,
  deniedTools,
  scopes = [],
  readOnlyShell,
  confined,
  subagents,
}: Access): string {
  const all = deniedTools ? `every tool but ${deniedTools.join(", ")}` : "every tool";
  const base = `${tools ? tools.join(", ") || "no tools" : all}${readOnlyShell ? " (read-only shell)" : ""}`;
  const extras = [
    ...(subagents ? ["subagents"] : []),
    ...(confined ? ["changes only in the workspace"] : []),
    ...scopes.map(describeScope),
  ].join(", ");
  // After "but", a comma would make what is granted read as denied.
  return [base, extras].filter(Boolean).join(deniedTools && !tools ? "; with " : ", ");
}
