// `npm start`: the whole flow through the real Cline CLI, on a scratch copy of examples/invoice.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { resolvePaths } from "../../src/cline/files/paths.ts";
import { readProviders } from "../../src/cline/files/user-files.ts";
import { createScratchHome, startScriptedModel } from "../../src/testing/index.ts";
import { printable } from "../../src/text/clip.ts";
import { CLINE, CREW, inCheckout, runNode, startNode } from "../processes.ts";
import { showProgress } from "./progress.ts";
import { screenplay, TASK } from "./screenplay.ts";

const flags = process.argv.slice(2);
const live = flags.includes("--live");
if (flags.some((flag) => flag !== "--live")) {
  console.error("Usage: npm start [-- --live]\n  --live  use your own Cline provider instead of the scripted model");
  process.exit(2);
}
if (live && readProviders(resolvePaths(process.env)).size === 0) {
  console.error("--live needs a provider, and Cline has none set up. Run `cline auth`, then try again.");
  process.exit(1);
}
console.log(
  live
    ? "Running the real Cline on your own provider. This spends tokens."
    : "Running the real Cline with a SCRIPTED model: its replies are written in advance, so no key is needed.\nThe plugin, the subagents, their tools and the tests are real. For your own provider: npm start -- --live\nThe scripted builder first bends the tests to get a pass. Watch the crew catch that, on the lines marked check.",
);

const model = await startScriptedModel(screenplay);
const scratch = await createScratchHome(model.origin);
const { workspace } = scratch;
const env = live ? process.env : scratch.env;
const runTests = () => startNode(["--test", "--test-reporter=spec"], workspace, scratch.env).done;
try {
  cpSync(inCheckout("examples/invoice"), workspace, { recursive: true });
  await runNode([CREW, "install", "--project"], workspace, env);
  scratch.write(join(".git", "info", "exclude"), ".cline/\n");
  scratch.git("add", "--all");
  scratch.git("commit", "--quiet", "--message=Add the example");
  const failing = /fail (\d+)/.exec((await runTests()).output)?.[1];
  console.log(`\nA scratch copy of examples/invoice has ${failing} failing tests.\n\n$ cline "${TASK}"\n`);

  const endProgress = showProgress(resolvePaths(env), workspace);
  const cline = await startNode([CLINE, TASK], workspace, env).done;
  const runs = endProgress();
  if (cline.code !== 0 || runs.length === 0)
    console.log(`\nCline exited with ${cline.code}:\n${printable(cline.output)}`);

  scratch.git("add", "--all", "--intent-to-add");
  console.log(`\n$ git diff\n${printable(scratch.git("diff"))}`);
  const tests = await runTests();
  console.log(`$ npm test\n${printable(tests.output)}`);
  const completed = runs.filter(({ status }) => status === "completed").length;
  console.log(
    `${completed} of ${runs.length} subagents completed, and the example's tests ${tests.code === 0 ? "pass" : "FAIL"}.`,
  );
  if (runs.length > 0) {
    const report = inCheckout("demo-report.html");
    await runNode([CREW, "report", "--out", report], workspace, env);
    console.log(
      `\nThe timeline, transcripts and edits are in its report. Open it in a browser:\n${pathToFileURL(report)}`,
    );
  }
  process.exitCode = cline.code === 0 && tests.code === 0 ? 0 : 1;
} finally {
  await model.close();
  scratch.remove();
}
