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
  return [
    `${tools ? tools.join(", ") || "no tools" : all}${readOnlyShell ? " (read-only shell)" : ""}`,
    ...(subagents ? ["subagents"] : []),
    ...(confined ? ["changes only in the workspace"] : []),
    ...scopes.map(describeScope),
  ].join(", ");
}
