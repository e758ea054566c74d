// npm's `prepare`: builds the package wherever it is installed from source.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const npm = (args) => execSync(`npm ${args}`, { cwd: root, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

// For `npm install -g git+…`, npm prepares its temporary clone with an install that is global too. That one installs no
// packages into the clone, and leaves a link to the clone where the package should go. Because package.json bundles a
// dependency, npm does this before it unpacks the others, so none of them is lost through the link.
if (process.env.npm_config_global === "true" && /[\\/]git-clone[^\\/]*$/.test(root)) {
  const target = join(npm("root --global").trim(), "cline-crew");
  if (lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(target) === root) {
    unlinkSync(target);
    mkdirSync(target);
  }
}
if (!existsSync(join(root, "node_modules", "esbuild")))
  npm("ci --global=false --prefix . --omit=dev --ignore-scripts --no-audit --no-fund");

await import("./build.mjs");
