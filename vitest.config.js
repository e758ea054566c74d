import { globSync, readFileSync } from "node:fs";

const E2E = "test/**/*.e2e.test.ts";
const fast = globSync("test/**/*.test.ts").filter((file) => !file.endsWith(".e2e.test.ts"));
const mocking = fast.filter((file) => readFileSync(file, "utf8").includes("vi.mock("));
const shared = {
  // Long, because the real Cline takes many seconds to start on a busy machine.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Set in each project, which inherits nothing: the default on two cores is one. Many tests spend their time waiting.
  maxWorkers: 3,
  execArgv: ["--disable-warning=ExperimentalWarning"],
};
const project = (name, options) => ({ extends: false, test: { ...shared, name, ...options } });

export default {
  test: {
    globalSetup: "test/support/fake/set-up.ts",
    projects: [
      // Loading the source anew for each file would take a third of the tier's time.
      project("fast", {
        include: fast,
        exclude: mocking,
        isolate: false,
        setupFiles: "test/support/reset.ts",
      }),
      project("fast-mocking", { include: mocking }),
      // These need the build, start Cline, Chromium or npm, or sweep many kills or generated cases.
      project("e2e", { include: [E2E] }),
    ],
  },
};
