const E2E = "test/**/*.e2e.test.ts";
const shared = {
  // Long, because the real Cline takes many seconds to start on a busy machine.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Set in each project, which inherits nothing: the default on two cores is one.
  maxWorkers: 2,
  execArgv: ["--disable-warning=ExperimentalWarning"],
};

export default {
  test: {
    globalSetup: "test/support/fake/set-up.ts",
    projects: [
      { extends: false, test: { ...shared, name: "fast", include: ["test/**/*.test.ts"], exclude: [E2E] } },
      // These need the build, start Cline, Chromium or npm, or sweep many kills or generated cases.
      { extends: false, test: { ...shared, name: "e2e", include: [E2E] } },
    ],
  },
};
