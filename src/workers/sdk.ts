import { createRequire } from "node:module";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../cline/files/package.ts";
import type { Paths } from "../cline/files/paths.ts";
import { quoted } from "../guard/shell/shell.ts";
import { attempt } from "../system/attempt.ts";

/** The release that the tests run against. */
export const SDK_VERSION = "1.28.0";

interface Packages {
  client: typeof import("@temporalio/client");
  worker: typeof import("@temporalio/worker");
}

/** Temporal's packages are large, so the user adds them: beside this package, or in a folder that outlasts its upgrades. */
export function locateSdk(name: keyof Packages, paths: Paths): string {
  for (const folder of [paths.temporal, PACKAGE_ROOT]) {
    const found = attempt(() => createRequire(join(folder, "package.json")).resolve(`@temporalio/${name}`));
    if (found) return found;
  }
  const wanted = [...new Set(["client", name])].map((it) => `@temporalio/${it}@${SDK_VERSION}`).join(" ");
  throw new Error(
    `Workers need Temporal's packages, which are not installed with cline-crew. To add them:\n  npm install --prefix ${quoted(paths.temporal)} ${wanted}`,
  );
}

export function loadSdk<Name extends keyof Packages>(name: Name, paths: Paths): Packages[Name] {
  const file = locateSdk(name, paths);
  return createRequire(file)(file);
}
