import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";

/** A plugin's source. It registers a tool of its own name, unless `setup` says otherwise. */
export const plugin = (
  name,
  { before = "", capabilities = ["tools"], setup = tool(name), hooks = "", manifest = {} } = {},
) => `${before}
export default {
  name: ${JSON.stringify(name)},
  manifest: ${JSON.stringify({ capabilities, ...manifest })},
  async setup(api, ctx) { ${setup} },
  ${hooks && `hooks: { ${hooks} },`}
};`;

export const tool = (name, execute = "() => 'ran'") =>
  `api.registerTool({ name: "${name}", description: "A tool.", inputSchema: { type: "object", properties: { n: { type: "number" } } }, execute: ${execute} });`;
export const builder = (name, build) => `api.registerMessageBuilder({ name: "${name}", build: ${build} });`;
export const manifest = (...paths) => JSON.stringify({ type: "module", cline: { plugins: [{ paths }] } });
export const sleep = (ms) => `new Promise((resolve) => setTimeout(resolve, ${ms}))`;

/** Runs a command with --json. `about` gives the findings whose subject ends so, each as one text. */
export async function findingsOf(world, args, options) {
  const { code, stdout, output } = await world.crew([...args, "--json"], options);
  expect(output).toBe(stdout);
  const report = JSON.parse(stdout);
  const problems = report.findings.filter(({ level }) => level === "error" || level === "warning");
  for (const { cause, fix } of problems) expect(cause && fix).toBeTruthy();
  expect(report.ok).toBe(code === 0);
  const textOf = ({ level, summary, cause, fix }) => [`${level}: ${summary}`, cause, fix].filter(Boolean).join(" | ");
  const about = (ending) =>
    report.findings
      .filter(({ subject }) => subject.endsWith(ending))
      .map(textOf)
      .join("\n");
  return { ...report, code, problems, about };
}

/** Every file under a folder, with its size and time. */
export const stateOf = (folder) =>
  readdirSync(folder, { recursive: true }).map((name) => {
    const stats = statSync(join(folder, name));
    return stats.isFile() ? `${name} ${stats.size} ${stats.mtimeMs}` : name;
  });
