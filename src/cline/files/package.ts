import { fileURLToPath } from "node:url";

/** The names under which Cline knows the two entries. The first is also the package's. */
export const PACKAGE_NAME = "cline-crew";
export const GUARD_NAME = "cline-crew-guard";

/** The folder that holds `agents/` and `skills/`. Every built file lies directly in its `dist/`. */
export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));
