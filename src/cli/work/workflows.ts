import { openProject } from "../../app/project.ts";
import type { Paths } from "../../cline/files/paths.ts";
import { oneLine } from "../../text/clip.ts";
import { describeInputs } from "../../workflow/definition/inputs.ts";
import { say } from "../terminal.ts";
import { currentProject } from "../workspace.ts";

export function workflowsCommand(paths: Paths): void {
  const { workflowCatalog } = openProject(currentProject(paths));
  const { entries, problems } = workflowCatalog.store.list();
  const width = Math.max(...entries.map(({ name }) => name.length));
  for (const it of entries)
    say(
      `${it.name.padEnd(width)}  ${it.source.padEnd(7)}  ${oneLine(it.description, 200)}${describeInputs(it)}`.trimEnd(),
    );
  if (problems.length > 0) throw new Error(problems.map(({ message }) => message).join("\n"));
}
