import { vi } from "vitest";
import { ThreadedRunner } from "../../../src/cline/runner/threaded-runner.ts";
import { runnerContract } from "../../support/runner-contract.ts";

vi.mock("../../../src/cline/files/package.ts", async (original) => ({
  ...(await original()),
  PACKAGE_ROOT: (await import("../../support/world.ts")).ROOT,
}));

const sdk = new URL("../../../node_modules/@cline/core/dist/index.js", import.meta.url).href;
runnerContract((options) => new ThreadedRunner({ ...options, resolveSdk: () => sdk }));
