const E2E = "test/**/*.e2e.test.ts";

export default {
  test: {
    // Long, because the real Cline takes many seconds to start on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One more than two cores can keep busy, because many tests sit out one of Cline's own time-outs.
    maxWorkers: 3,
    execArgv: ["--disable-warning=ExperimentalWarning"],
    projects: [
      {
        extends: true,
        test: {
          name: "fast",
          include: ["test/**/*.test.ts"],
          exclude: [E2E],
          globalSetup: "test/support/fake/set-up.ts",
        },
      },
      // These need the build, or start Cline, Chromium or npm.
      { extends: true, test: { name: "e2e", include: [E2E] } },
    ],
  },
};
