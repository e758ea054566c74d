import { call, type ModelRequest, type ScriptedReply } from "../../src/testing/index.ts";

const THINKING_MS = 400;

export const TASK =
  "The tests of this repo fail. Use subagents to fix that: phantom to investigate, oracle to plan, anvil to make the change and inquisitor to review it.";

const BRIEFS = [
  { preset: "phantom", task: "Find out why the tests fail. Save your findings to recon.md." },
  { preset: "oracle", task: "Plan the fix, starting from recon.md. Save the plan to plan.md." },
  { preset: "anvil", task: "Carry out plan.md, and run the tests." },
  { preset: "inquisitor", task: "Review the change against plan.md, and run the tests." },
];

export const BUGGY = `  const share = Math.round(cents / count);
  return Array.from({ length: count }, () => share);`;
export const FIXED = `  const share = Math.floor(cents / count);
  const leftOver = cents - share * count;
  return Array.from({ length: count }, (_, index) => (index < leftOver ? share + 1 : share));`;

type Line = ScriptedReply | ((request: ModelRequest) => ScriptedReply);

/** Every model reply of the demo. The tools that they call are real, and so are the results that they quote. */
export function screenplay(request: ModelRequest): ScriptedReply {
  const role = /^You are (phantom|oracle|anvil|inquisitor),/.exec(request.system)?.[1];
  const line = role
    ? partOf(role, /Working directory: (.*) \(/.exec(`${request.system}${request.prompts[0]}`)?.[1] ?? "")[request.turn]
    : lead;
  if (!line) throw new Error(`${role} has run out of lines`);
  return { delayMs: THINKING_MS, ...(typeof line === "function" ? line(request) : line) };
}

function lead({ results, messages }: ModelRequest): ScriptedReply {
  const started = results.filter(({ tool }) => tool === "start_subagent").length;
  const reported = messages.flatMap(({ role, text }) =>
    role === "system" ? [] : (text.match(/"status":"completed"/g) ?? []),
  ).length;
  if (reported < started) return call("wait_subagents");
  const brief = BRIEFS[started];
  if (brief) return call("start_subagent", brief);
  return call("submit_and_exit", { summary: "splitEvenly now hands out the left-over cents.", verified: true });
}

function partOf(role: string, cwd: string): Line[] {
  const read = (...paths: string[]) => call("read_files", { files: paths.map((path) => ({ path: `${cwd}/${path}` })) });
  const save = (path: string, content: string) => call("save_handoff", { path, content });
  const runTests = call("run_commands", { commands: ["node --test --test-reporter=tap"] });
  const testsPass = ({ results }: ModelRequest) => /# fail 0/.test(results.at(-1)?.text ?? "");
  const parts: Record<string, Line[]> = {
    phantom: [
      read("src/invoice.js", "src/split.js", "test/invoice.test.js"),
      save(
        "recon.md",
        "src/split.js:4 rounds one share and repeats it, so shares need not add up. Only bill() calls it.",
      ),
      { text: "splitEvenly rounds one share and repeats it, which loses or invents cents. See recon.md." },
    ],
    oracle: [
      call("read_handoff", { path: "recon.md" }),
      save(
        "plan.md",
        "In src/split.js, round the share down and give the left-over cents to the first payers. Run the tests.",
      ),
      { text: "Round down, then hand out the left-over cents. That holds for refunds too. See plan.md." },
    ],
    anvil: [
      call("read_handoff", { path: "plan.md" }),
      call("editor", { path: `${cwd}/src/split.js`, old_text: BUGGY, new_text: FIXED }),
      runTests,
      (request) => ({
        text: `Changed splitEvenly in src/split.js. The tests ${testsPass(request) ? "pass" : "FAIL"}.`,
      }),
    ],
    inquisitor: [
      call("get_skill", { name: "code-review" }),
      call("run_commands", { commands: ["git diff"] }),
      runTests,
      (request) => ({
        text: testsPass(request) ? "Ship: the change follows the plan, and the tests pass." : "Rework: the tests fail.",
      }),
    ],
  };
  return parts[role] ?? [];
}
