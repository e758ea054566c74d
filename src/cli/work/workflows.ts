import { openProject } from "../../app/project.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { oneLine } from "../../text/clip.ts";
import { say } from "../terminal.ts";
import { currentProject } from "../workspace.ts";

export function workflowsCommand(paths: Paths): void {
  const { workflowCatalog } = openProject(currentProject(paths));
  const { entries, problems } = workflowCatalog.store.list();
  const width = Math.max(...entries.map(({ name }) => name.length));
  for (const { name, source, description } of entries)
    say(`${name.padEnd(width)}  ${source.padEnd(7)}  ${oneLine(description, 200)}`.trimEnd());
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join("\n"));
}
