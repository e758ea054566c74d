import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";

const check = (folder) =>
  spawnSync(process.execPath, [join(ROOT, "scripts/check-layers.ts"), folder], { encoding: "utf8" });

test("the import check fails on each kind of fault", () => {
  const { at } = folderWith({
    "ledger/up.ts": 'import {\n  a,\n} from "../crew/a.ts";',
    "guard/lazy.ts": 'await import("../catalog/a.ts");',
    "crew/host.ts": 'import type { A } from "@cline/core";',
    "cline/heavy.ts": 'import { A } from "@cline/core";',
    "crew/env.ts": "process.env.A;",
    "utils/a.ts": "",
    "crew/fine.ts": 'import { a } from "../ledger/a.ts";',
  });
  const { status, stdout } = check(at());
  expect(stdout.match(/\w+(?=\.ts:)/g).sort()).toEqual(["a", "env", "heavy", "host", "lazy", "up"]);
  expect(status).toBe(1);
});

test("the import check fails on a cycle of plain, lazy and type imports, but not on two ways to one file", () => {
  const files = {
    "crew/a.ts": 'import { b } from "./b.ts";\nimport { c } from "./deep/c.ts";',
    "crew/b.ts": 'await import("./deep/c.ts");',
  };
  expect(check(folderWith({ ...files, "crew/deep/c.ts": "" }).at()).status).toBe(0);
  const { status, stdout } = check(
    folderWith({ ...files, "crew/deep/c.ts": 'import type { A } from "../a.ts";' }).at(),
  );
  expect(stdout).toMatch(/import cycle: .*a\.ts -> .*b\.ts -> .*c\.ts/);
  expect(status).toBe(1);
});

test("the import check fails where a face goes around app/", () => {
  const { at } = folderWith({
    "cli/opens.ts": 'import type { Ledger } from "../ledger/ledger.ts";',
    "web/reaches.ts": "crew.ledger.runs;",
    "mcp/calls.ts": 'import { userCaller } from "../crew/caller.ts";',
    "doctor/stores.ts": 'import { MIGRATIONS } from "../ledger/migrations.ts";',
    "view/fine.ts": 'import type { A } from "../ledger/runs.ts";\nimport { b } from "../ledger/run.ts";\npaths.ledger;',
  });
  const { stdout } = check(at());
  expect(stdout.match(/\w+(?=\.ts: a face)/g).sort()).toEqual(["calls", "opens", "reaches", "stores"]);
});
