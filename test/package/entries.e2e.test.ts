import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/world.ts";

/** A bundle's text, and that of each chunk which it imports before it can run. */
function loadedWith(file: string, found = new Map<string, string>()): Map<string, string> {
  const text = readFileSync(join(ROOT, "dist", file), "utf8");
  found.set(file, text);
  for (const [, chunk = ""] of text.matchAll(/^(?:import|\} from|import .* from) "\.\/(.+)";$/gm))
    if (!found.has(chunk)) loadedWith(chunk, found);
  return found;
}

// Cline drops a plugin that loads slowly, and a host without Bun transpiles all of this at each start.
test.each(["crew.mjs", "guard.mjs"])("%s loads little before it is set up", (entry) => {
  const loaded = loadedWith(entry);
  const text = [...loaded.values()].join("");
  expect(loaded.size).toBeGreaterThan(1);
  expect(text.match(/^\/\/ .*node_modules\/(zod|yaml|unbash|@anthropic-ai)\/.*/gm)).toBeNull();
  expect(text.length).toBeLessThan(100_000);
});

test("the file hook, which also runs on Node 20, does not load SQLite", () => {
  expect(readFileSync(join(ROOT, "dist/hook.cjs"), "utf8").match(/require\("node:sqlite"\)/g)).toBeNull();
});
