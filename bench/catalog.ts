import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Comparison, median } from "./stage.ts";

const COUNT = 1000;
const PROBE = fileURLToPath(new URL("catalog-probe.ts", import.meta.url));
const TOPICS = "payments search billing storage mobile caching logging routing".split(" ");

/** In turn: plain, not valid YAML, Copilot's flow list, Codex's TOML and OpenCode's nested maps. */
function agentFile(index: number, name: string, about: string, body: string): [string, string] {
  const markdown = (fields: string) => `---\nname: ${name}\n${fields}\n---\n${body}`;
  const kind = index % 10;
  if (kind < 5)
    return [
      `.claude/agents/group-${kind}/${name}.md`,
      markdown(`description: ${about}\ntools: Read, Grep, Glob, Edit, Bash(git:*)\nmodel: sonnet`),
    ];
  if (kind === 5) return [`.claude/agents/${name}.md`, markdown(`description: ${about} Triggers: 'a'\ntools: Read`)];
  if (kind < 8)
    return [
      `.github/agents/${name}.agent.md`,
      markdown(`description: '${about}'\ntools: ['search', 'edit/editFiles']`),
    ];
  if (kind === 8)
    return [
      `.codex/agents/${name}.toml`,
      `description = "${about}"\nsandbox_mode = "read-only"\ndeveloper_instructions = """\n${body}"""`,
    ];
  return [
    `.opencode/agent/${name}.md`,
    markdown(`description: ${about}\ntools:\n  write: false\npermission:\n  bash:\n    "*": deny\n    "ls *": allow`),
  ];
}

/** Lists 1,000 definitions of 6 KB through the tool, in a new process each round. */
export async function catalog(rounds: number): Promise<Comparison[]> {
  const home = mkdtempSync(join(tmpdir(), "crew-bench-"));
  const project = join(home, "project");
  try {
    const body = "Read the code before you judge it, and say what you did not check.\n".repeat(90);
    for (let index = 0; index < COUNT; index++) {
      const topic = TOPICS[index % TOPICS.length];
      const name = `${topic}-${index}`;
      const about = `Reviews the ${topic} code for faults, and reports each with its place, its cause and a fix.`;
      const skill = [`.claude/skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${about}\n---\n${body}`];
      for (const [path = "", text = ""] of [agentFile(index, name, about, body), skill]) {
        mkdirSync(dirname(join(project, path)), { recursive: true });
        writeFileSync(join(project, path), text);
      }
    }
    return ["list_agent_presets", "list_skills"].flatMap((tool) => {
      const samples = Array.from({ length: rounds }, (): { cold: number; warm: number } =>
        JSON.parse(execFileSync(process.execPath, ["--no-warnings", PROBE, home, project, tool], { encoding: "utf8" })),
      );
      return (["cold", "warm"] as const).map((state) => ({
        work: `${tool} over ${COUNT} files, ${state}`,
        measured: median(samples.map((sample) => sample[state])),
        against: "its budget",
        baseline: state === "cold" ? 600 : 20,
        unit: "ms",
        target: 1,
      }));
    });
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
