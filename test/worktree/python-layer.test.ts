import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { layerEnvironment } from "../../src/worktree/python.ts";

test("making a worktree's virtual environment again leaves the scripts of the user's own alone", () => {
  const folder = mkdtempSync(join(tmpdir(), "crew-layer-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [source, layer] = [join(folder, "source"), join(folder, "layer")];
  mkdirSync(join(source, "bin"), { recursive: true });
  for (const name of ["pyvenv.cfg", "bin/Activate.ps1"]) writeFileSync(join(source, name), "the user's");
  layerEnvironment(source, layer, { text: (text) => text });
  writeFileSync(join(layer, "bin/Activate.ps1"), "made again");
  expect(readFileSync(join(source, "bin/Activate.ps1"), "utf8")).toBe("the user's");
});
