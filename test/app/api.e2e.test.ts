import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createScratchHome, startScriptedModel } from "../../src/testing/index.ts";
import { ROOT } from "../support/world.ts";

async function homeThatAnswers(text) {
  const model = await startScriptedModel(() => text);
  const home = await createScratchHome(model.origin);
  onTestFinished(() => model.close().then(home.remove));
  return home;
}

test("subagents use the provider of the given env's home, and not that of the process", async () => {
  const [own, given] = [await homeThatAnswers("own"), await homeThatAnswers("given")];
  const program = own.write(
    "program.mjs",
    `import { openCrew } from ${JSON.stringify(pathToFileURL(join(ROOT, "dist/index.mjs")))};
    const crew = await openCrew(${JSON.stringify({ cwd: given.workspace, env: given.env })});
    console.log((await (await crew.start({ task: "Answer." })).result()).text);
    await crew.close();`,
  );
  const { stdout } = await promisify(execFile)(process.execPath, [program], { env: own.env });
  expect(stdout).toBe("given\n");
});
