// Prints how long one listing tool takes in a new process: at first, and as the median of the next twenty calls.

import { openProject } from "../src/app/project.ts";
import { resolvePaths } from "../src/cline/files/paths.ts";
import { catalogTools } from "../src/tools/catalog-tools.ts";
import type { ToolContext } from "../src/tools/context.ts";
import { median } from "./stage.ts";

const [home, project = "", tool] = process.argv.slice(2);
const env = { HOME: home };
const opened = openProject({ paths: resolvePaths(env), env, workspace: project, cwd: project });
const list = tool === "list_skills" ? catalogTools.list_skills : catalogTools.list_agent_presets;

const [cold, ...warm] = Array.from({ length: 21 }, () => {
  const start = performance.now();
  const { text } = list({ query: "billing faults" }, {
    project: opened,
    workflowCatalog: opened.workflowCatalog,
  } as unknown as ToolContext) as { text: string };
  const elapsed = performance.now() - start;
  if (!/^100\d found, 0 skipped/.test(text)) throw new Error(`The listing is not whole: ${text}`);
  return elapsed;
});
console.log(JSON.stringify({ cold, warm: median(warm) }));
