import type { Command } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import { parseCount, say } from "../terminal.ts";

export function addGuardCommands(program: Command, paths: Paths): void {
  program
    .command("trust")
    .description("let this project's settings, presets, workflows, hooks and plugins apply in full, until they change")
    .option("--yes", "do not ask")
    .option("--revoke", "withdraw the trust")
    .action(async (options) => say(await (await import("./trust.ts")).trustCommand(paths, options)));

  const guard = program.command("guard").description("look into the guard, or answer it");
  guard
    .command("explain")
    .description("say what the guard makes of a shell command, without running it")
    .argument("<command>")
    .option("--read-only", "as for a read-only subagent", false)
    .option("--detached", "as in a detached run", false)
    .action(async (command, options) => (await import("./guard.ts")).explainCommand(paths, command, options));
  guard
    .command("test")
    .description("check the policy files, and each rule against its examples")
    .action(async () => (await import("./guard.ts")).testCommand(paths));
  guard
    .command("allow")
    .description("let a held call run once")
    .argument("[id]", "not needed when only one is waiting here")
    .action(async (id) => (await import("./guard.ts")).allowCommand(paths, id));
  guard
    .command("log")
    .description("show what the guard stopped in this workspace, with secrets redacted")
    .option("-n, --limit <count>", "how many entries", parseCount, 50)
    .option("--all", "of every workspace", false)
    .option("--events", "with the file hook's other events", false)
    .option("--json", "as JSON", false)
    .action(async (options) => (await import("./guard.ts")).logCommand(paths, options));

  const hooks = program
    .command("hooks")
    .description("run the guard as Cline's file hook, also in the VS Code extension");
  hooks
    .command("install")
    .description("write the hook files")
    .option("--global", "for every workspace")
    .option("--adopt", "keep a hook that is already there running behind ours")
    .option("--agents-md", "also state the rules in this workspace's AGENTS.md")
    .action(async (options) => (await import("./hooks.ts")).installHooks(paths, options));
  hooks
    .command("uninstall")
    .description("remove the hook files, and put adopted hooks back")
    .option("--global", "those for every workspace")
    .action(async ({ global }) => (await import("./hooks.ts")).uninstallHooks(paths, global));

  // bin/crew.mjs answers this one from a smaller bundle. It is here for --help.
  program
    .command("hook")
    .description("answer one event on standard input; the hook files call this")
    .argument("<event>");
}
