import { FakeRunner } from "../support/fake/runner.ts";
import { runnerContract } from "../support/runner-contract.ts";

runnerContract((options) => new FakeRunner(options));
