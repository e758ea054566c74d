import { join } from "node:path";
import { PACKAGE_ROOT } from "../../cline/files/package.ts";

/** The program of both processes of a detached run. */
export const DETACHED_SCRIPT = join(PACKAGE_ROOT, "dist", "detached.mjs");
