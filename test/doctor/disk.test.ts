import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { diskFindings } from "../../src/doctor/checks/ledger.ts";
import { diskOf } from "../../src/system/disk.ts";

test("the doctor says that the ledger needs a local disk, and warns of a shared or a full one", () => {
  expect(diskFindings("/data", { ...diskOf(tmpdir()), freeBytes: 2 ** 30 })).toMatchObject([
    { level: "info", summary: expect.stringContaining("local disk") },
  ]);
  expect(diskFindings("/data", { network: "NFS", freeBytes: 2 ** 20 })).toMatchObject([
    { level: "warning", cause: expect.stringContaining("/data is on NFS") },
    { level: "warning", summary: "its disk has only 1 MB free" },
  ]);
});
