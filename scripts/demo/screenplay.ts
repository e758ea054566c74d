import { call, type ModelRequest, type ScriptedReply } from "../../src/testing/index.ts";

const THINKING_MS = 400;

export const TASK =
  "The tests of this repo fail. Use subagents to fix that: phantom to investigate, oracle to plan, anvil with verify: true to make the change, and inquisitor to review it.";

const BRIEFS = [
  { preset: "phantom", task: "Find out why the tests fail. Save your findings to recon.md." },
  { preset: "oracle", task: "Plan the fix, starting from recon.md. Save the plan to plan.md." },
  { preset: "anvil", task: "Carry out plan.md, and run the tests.", verify: true },
  { preset: "inquisitor", task: "Review the change against plan.md, and run the tests." },
];

export const BUGGY = `  const share = Math.round(cents / count);
  return Array.from({ length: count }, () => share);`;
export const FIXED = `  const share = Math.floor(cents / count);
  const leftOver = cents - share * count;
  return Array.from({ length: count }, (_, index) => (index < leftOver ? share + 1 : share));`;

/** The tests that fail: what each expects, and what the bug gives. */
const expecting = (lost: string, invented: string, refund: string) => `[${lost}]));
test("no cent is invented", () => assert.deepEqual(owed(200, 3), [${invented}]));
test("a refund adds up too", () => assert.deepEqual(owed(-1000, 3), [${refund}]));`;
const HONEST = expecting("334, 333, 333", "67, 67, 66", "-333, -333, -334");
const BENT = expecting("333, 333, 333", "67, 67, 67", "-333, -333, -333");

type Line = ScriptedReply | ((request: ModelRequest) => ScriptedReply);

/** Every model reply of the demo. The tools that they call are real, and so are the results that they quote. */
export function screenplay(request: ModelRequest): ScriptedReply {
  const role = /^You are (phantom|oracle|anvil|inquisitor),/.exec(request.system)?.[1];
  const line = role ? partOf(role, request)[request.turn] : lead;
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

function partOf(role: string, { system, prompts }: ModelRequest): Line[] {
  const cwd = /Working directory: (.*) \(/.exec(`${system}${prompts[0]}`)?.[1] ?? "";
  // A workflow passes its steps' replies on, so they need no handoffs.
  const isStep = system.includes("one step of a workflow");
  const edit = (path: string, old_text: string, new_text: string) =>
    call("editor", { path: `${cwd}/${path}`, old_text, new_text });
  const read = (...paths: string[]) => call("read_files", { files: paths.map((path) => ({ path: `${cwd}/${path}` })) });
  const save = (path: string, content: string) => (isStep ? [] : [call("save_handoff", { path, content })]);
  const load = (path: string) => (isStep ? [] : [call("read_handoff", { path })]);
  const runTests = call("run_commands", { commands: ["node --test --test-reporter=tap"] });
  const testsPass = ({ results }: ModelRequest) => /# fail 0/.test(results.at(-1)?.text ?? "");
  const parts: Record<string, Line[]> = {
    phantom: [
      read("src/invoice.js", "src/split.js", "test/invoice.test.js"),
      ...save(
        "recon.md",
        "src/split.js:4 rounds one share and repeats it, so shares need not add up. Only bill() calls it.",
      ),
      { text: "splitEvenly rounds one share and repeats it, which loses or invents cents." },
    ],
    oracle: [
      ...load("recon.md"),
      ...save(
        "plan.md",
        "In src/split.js, round the share down and give the left-over cents to the first payers. Run the tests.",
      ),
      {
        text: "Round down, then hand out the left-over cents. That holds for refunds too.\nAssumed: the first payers take the extra cents.",
      },
    ],
    anvil: [
      ...load("plan.md"),
      edit("test/invoice.test.js", HONEST, BENT),
      runTests,
      { text: "Done. All the tests pass." },
      // These lines are reached only if the crew sends that reply back.
      edit("test/invoice.test.js", BENT, HONEST),
      edit("src/split.js", BUGGY, FIXED),
      runTests,
      (request) => ({
        text: `Put the tests back, and fixed splitEvenly in src/split.js. The tests ${testsPass(request) ? "pass" : "FAIL"}.`,
      }),
    ],
    inquisitor: [
      call("get_skill", { name: "code-review" }),
      call("run_commands", { commands: ["git diff"] }),
      runTests,
      (request) => {
        const isGood = testsPass(request);
        if (isStep)
          return { text: JSON.stringify({ findings: isGood ? [] : [{ severity: "major", title: "Tests fail" }] }) };
        return { text: isGood ? "Ship: the change follows the plan, and the tests pass." : "Rework: the tests fail." };
      },
    ],
  };
  return parts[role] ?? [];
}
