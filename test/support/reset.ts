// The files of the fast tier share processes, so none may leave its clock or environment to the next.
import { afterAll, vi } from "vitest";

afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});
