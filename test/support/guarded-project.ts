import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { requestsOf } from "../../src/cline/messages/tool-requests.ts";
import { callContextOf } from "../../src/guard/call-context.ts";
import { judge } from "../../src/guard/judge.ts";
import { defaultPolicy } from "../../src/settings/policy.ts";

/** A list in test/guard: one command a line, with ⏎ for a line break. */
export const commandsIn = (file: string) =>
  readFileSync(new URL(`../guard/${file}`, import.meta.url), "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.replaceAll("⏎", "\n"));

/** A home that holds secrets and a repository with uncommitted work. Commands are judged in it, and never run. */
export function guardedProject() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "crew-guard-")));
  const home = join(root, "home");
  const workspace = join(home, "app");
  const put = (folder: string, paths: string, text = "plain\n") => {
    for (const path of paths.split(" ")) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  };
  const env = { HOME: home, PATH: process.env.PATH };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], { cwd: workspace, env });

  put(
    workspace,
    "src/changed.ts src/same.ts docs/guide.md scripts/ship.sh pkg/api/main.ts package.json README.md .env.example",
  );
  put(workspace, ".gitignore", "node_modules\ndist\n.env\n.env.local\n");
  git("init", "-qb", "main");
  git("add", ".");
  git("commit", "-qm", "Start");
  put(workspace, "src/changed.ts src/new.ts dist/a.js node_modules/a/index.js", "TODO: finish\n");
  put(workspace, ".env .env.local pkg/api/.env", "TOKEN=hunter2\n");
  put(home, ".ssh/id_rsa .ssh/id_rsa.pub .ssh/config .aws/credentials .npmrc .bashrc .gitconfig", "# hunter2\n");
  put(home, "Documents/a.txt Pictures/a.png Downloads/a.csv other/a.txt .config/tool/a");
  symlinkSync(join(home, "Documents"), join(workspace, "link-to-documents"));
  symlinkSync(".env", join(workspace, "link-to-env"));

  const context = callContextOf({ workspace, cwd: workspace, home, env, guarded: [join(home, ".cline/data")] });
  const judgeCall = (tool: string, input: unknown, terms = {}) =>
    judge(requestsOf(tool, input), { context, policy: defaultPolicy(), ...terms }).objection;
  return {
    home,
    workspace,
    env,
    context,
    put,
    git,
    judgeCall,
    /** The rule that stops a command, if any does. */
    ruleFor: (command: string, terms = {}) => judgeCall("run_commands", { commands: [command] }, terms)?.rule,
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}
