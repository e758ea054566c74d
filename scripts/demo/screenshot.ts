// Makes docs/ui.png from a real run of a workflow on a scripted model: `npm run build && node scripts/demo/screenshot.ts`
import { cpSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { decide, pendingApprovals } from "../../src/crew/host/orders.ts";
import { Ledger } from "../../src/ledger/ledger.ts";
import {
  call,
  createScratchHome,
  type ModelRequest,
  type ScriptedReply,
  startScriptedModel,
} from "../../src/testing/index.ts";
import { launchChromium, startUi } from "../browser.ts";
import { CREW, inCheckout, startNode } from "../processes.ts";
import { BUGGY, FIXED } from "./screenplay.ts";

const MAX_BYTES = 200_000;
const LAST_CALL = "node --test --test-reporter=spec";
const STEPS = {
  map: { foreach: ["split.js", "invoice.js", "the tests"], label: "map {{item}}", task: "Map {{item}}." },
  plan: { preset: "oracle", needs: ["map"], task: "Plan the fix." },
  fix: { preset: "anvil", needs: ["plan"], isolation: "worktree", task: "Fix src/split.js as plan.md says." },
  docs: { preset: "anvil", needs: ["plan"], isolation: "worktree", task: "Document the rule." },
  review: { preset: "inquisitor", needs: ["fix", "docs"], task: "Review the change.", loop: "fix" },
};

function partsIn(cwd: string): Record<string, ScriptedReply[]> {
  const read = (path: string) => call("read_files", { files: [{ path: join(cwd, path) }] });
  const edit = (path: string, fields: object) => call("editor", { path: join(cwd, path), ...fields });
  const run = (command: string) => call("run_commands", { commands: [command] });
  const finding = { severity: "major", title: "A refund's shares do not add up", file: "src/split.js" };
  return {
    "Map split.js": [read("src/split.js"), run("git log --oneline"), { text: "It rounds one share and repeats it." }],
    "Map invoice.js": [read("src/invoice.js"), { text: "Only bill() calls splitEvenly." }],
    "Map the tests": [read("package.json"), read("test/invoice.test.js"), run("ls test"), { text: "Three fail." }],
    "Plan the fix": [
      call("save_handoff", { path: "plan.md", content: "Round down. The first payers get the left-over cents." }),
      { text: "See plan.md." },
    ],
    "Fix src/split.js": [
      call("read_handoff", { path: "plan.md" }),
      read("src/split.js"),
      edit("src/split.js", { old_text: BUGGY, new_text: FIXED.replace("floor", "trunc") }),
      { text: "splitEvenly now rounds down, and hands out the left-over cents." },
      edit("src/split.js", { old_text: "Math.trunc", new_text: "Math.floor" }),
      { text: "Refunds now add up too. Now the tests.", ...run(LAST_CALL) },
    ],
    "Document the rule": [
      read("README.md"),
      edit("README.md", { insert_line: 3, new_text: "The first payers get any left-over cents." }),
      { text: "The README states the rule." },
    ],
    "Review the change": [run("git diff"), run("node --test"), { text: JSON.stringify({ findings: [finding] }) }],
  };
}

function script({ system, prompts, turn }: ModelRequest): ScriptedReply {
  const parts = partsIn(/Working directory: (.*) \(/.exec(`${system}${prompts[0]}`)?.[1] ?? "");
  const [task = "", lines = []] = Object.entries(parts).find(([start]) => prompts[0]?.includes(start)) ?? [];
  const input = 5000 + 1700 * turn + 130 * task.length;
  return { ...lines[turn], delayMs: 900 + 40 * task.length, usage: { input, output: 300, cost: input * 4e-6 } };
}

const model = await startScriptedModel(script);
const scratch = await createScratchHome(model.origin);
const workspace = join(dirname(scratch.workspace), "invoice");
cpSync(inCheckout("examples/invoice"), scratch.workspace, { recursive: true });
scratch.git("add", "--all");
scratch.git("commit", "--quiet", "--message=Add the example");
scratch.git("clone", "--quiet", ".", workspace);
scratch.write(join(scratch.dataDir, "settings/crew.yaml"), "approvals: ask");
scratch.write(join(scratch.dataDir, "settings/workflows/fix-rounding.crew.yaml"), stringify({ steps: STEPS }));

const ledger = new Ledger(resolvePaths(scratch.env));
const [browser, ui] = await Promise.all([launchChromium(), startUi(workspace, scratch.env)]);
const crew = startNode([CREW, "run", "--workflow", "fix-rounding", "--budget", "2"], workspace, scratch.env);
try {
  // Every call is approved but the last, which is left for the picture.
  for (; !pendingApprovals(ledger).some(({ request }) => request.text.endsWith(LAST_CALL)); await sleep(600)) {
    if (crew.child.exitCode !== null) throw new Error(`The run ended early:\n${(await crew.done).output}`);
    for (const { request } of pendingApprovals(ledger))
      if (!request.text.endsWith(LAST_CALL)) decide(ledger, "approve", request.id, () => true);
  }
  const page = await browser.newPage({ viewport: { width: 1360, height: 740 } });
  await page.goto(ui.link);
  await page.getByRole("tab", { name: "Changes" }).click();
  await page.locator(".patch").waitFor();
  await sleep(2500);
  if ((await page.locator("#app").innerText()).includes(dirname(workspace))) throw new Error("The page shows a path.");
  const path = inCheckout("docs/ui.png");
  await page.screenshot({ path });
  if (statSync(path).size > MAX_BYTES) throw new Error(`${path} is larger than ${MAX_BYTES} bytes.`);
  console.log(`Wrote ${path}`);
} finally {
  crew.child.kill("SIGINT");
  await Promise.all([crew.done, ui.stop(), browser.close()]);
  ledger.close();
  await model.close();
  scratch.remove();
}
