import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";

test("the import check fails on each kind of fault", () => {
  const { at } = folderWith({
    "ledger/up.ts": 'import {\n  a,\n} from "../crew/a.ts";',
    "ledger/lazy.ts": 'await import("../catalog/a.ts");',
    "crew/host.ts": 'import type { A } from "@cline/core";',
    "cline/heavy.ts": 'import { A } from "@cline/core";',
    "crew/env.ts": "process.env.A;",
    "utils/a.ts": "",
    "crew/fine.ts": 'import { a } from "../ledger/a.ts";',
  });
  const { status, stdout } = spawnSync(process.execPath, [join(ROOT, "scripts/check-layers.ts"), at()], {
    encoding: "utf8",
  });
  expect(stdout.match(/\w+(?=\.ts:)/g).sort()).toEqual(["a", "env", "heavy", "host", "lazy", "up"]);
  expect(status).toBe(1);
});
