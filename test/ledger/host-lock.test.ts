import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isHostAlive } from "../../src/ledger/host-lock.ts";
import { folderWith } from "../support/folder.ts";
import { ROOT } from "../support/world.ts";

test("a host that has read its own lock file still counts as alive, until it is killed", async () => {
  const folder = folderWith().at("hosts");
  const script = `import { readFileSync } from "node:fs";
    import { HostLock } from ${JSON.stringify(join(ROOT, "src/ledger/host-lock.ts"))};
    const { id } = (globalThis.lock = new HostLock(process.argv[1]));
    process.stdin.on("data", () => console.log(readFileSync(process.argv[1] + "/" + id) + id));`;
  const host = spawn(process.execPath, ["--input-type=module", "-e", script, folder]);
  onTestFinished(() => host.kill("SIGKILL"));
  let id;
  for (let reads = 0; reads < 2; reads++) {
    host.stdin.write("read\n");
    id = String(await once(host.stdout, "data")).trim();
    expect(isHostAlive(folder, id)).toBe(true);
  }
  host.kill("SIGKILL");
  expect(await once(host, "exit").then(() => isHostAlive(folder, id))).toBe(false);
});
