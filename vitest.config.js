export default {
  test: {
    include: ["test/**/*.test.ts"],
    // Most tests start the real Cline, which takes many seconds on a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    execArgv: ["--disable-warning=ExperimentalWarning"],
  },
};
