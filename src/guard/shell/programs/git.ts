import { UNKNOWN } from "../../action.ts";
import { askGit, currentBranch, repositoryOf, uncommittedFiles } from "../../repository.ts";
import { parseGit, parseOptions } from "../options.ts";
import type { Program } from "../shell.ts";
import { listing } from "./printers.ts";

/** What git prints, reads and removes. What it does to work and history is for the rules to say. */
export const git: Program = ({ args }, shell) => {
  const { folders, verb, rest } = parseGit(args);
  const cwd = shell.locate(folders.reduce((from, to) => (to.startsWith("/") ? to : `${from}/${to}`), "."));
  const options = parseOptions(rest, "-b -B -c -C -e -m -n -S -G -L --grep");
  const { operands } = options;
  const inRepository = (word: string) => (word.startsWith("/") ? word : `${cwd}/${word}`);

  // An alias that was given with `-c`.
  if (verb.startsWith("!")) return shell.subshell(() => shell.script([verb.slice(1), ...rest].join(" ")), { cwd });

  switch (verb) {
    case "rev-parse":
      if (options.has("--show-toplevel")) return `${repositoryOf(cwd) ?? UNKNOWN}\n`;
      if (options.has("--git-dir --absolute-git-dir --git-common-dir")) return `${repositoryOf(cwd) ?? UNKNOWN}/.git\n`;
      return options.has("--abbrev-ref") ? (shell.branch ?? currentBranch(cwd)) : UNKNOWN;
    case "branch":
      return options.has("--show-current") ? (shell.branch ?? currentBranch(cwd)) : UNKNOWN;
    case "ls-files": {
      const flags = rest.filter((arg) =>
        /^(-[cdimo]+|--(cached|deleted|ignored|modified|others|exclude-standard))$/.test(arg),
      );
      return () => listing(askGit(cwd, "ls-files", "-z", ...flags, "--", ...operands), shell);
    }
    case "status":
      return options.has("-s --short --porcelain") ? () => listing(uncommittedFiles(cwd), shell) : UNKNOWN;
    case "checkout":
    case "switch":
      if (options.afterDashes.length === 0)
        shell.branch = options.values("-b -B -c -C")[0] ?? operands[0] ?? shell.branch;
      break;
    case "submodule":
      if (rest.includes("foreach"))
        shell.subshell(
          () => shell.script(parseOptions(rest.slice(rest.indexOf("foreach") + 1), "", true).operands.join(" ")),
          { cwd: `${cwd}/${UNKNOWN}` },
        );
      break;
    case "bisect":
      if (rest[0] === "run") shell.subshell(() => shell.run(rest.slice(1)), { cwd });
      break;
    case "rebase":
      for (const command of parseOptions(rest, "-x --exec").values("-x --exec"))
        shell.subshell(() => shell.script(command));
      break;
    case "clone":
    case "worktree":
    case "init":
      shell.hasRunOthers = true;
      break;
    case "add":
      if (!options.has("--dry-run")) for (const word of operands) shell.read(inRepository(word), { isSent: true });
      break;
    case "rm":
      if (options.has("--cached --dry-run") || rest.includes("-n")) break;
      for (const word of operands)
        shell.delete(inRepository(word), { isRecursive: options.has("-r"), isMoved: !options.has("-f --force") });
      break;
    case "mv":
      for (const word of operands.slice(0, -1)) shell.delete(inRepository(word), { isRecursive: true, isMoved: true });
      break;
    case "log":
    case "show":
    case "diff":
    case "blame":
    case "cat-file":
    case "grep": {
      const showsNoLines =
        options.has("--stat --name-only --name-status --quiet -q -l") ||
        (verb === "log" && !options.has("-p -u --patch"));
      const files = verb === "grep" ? options.afterDashes : operands;
      for (const word of showsNoLines ? [] : files)
        if (!/^:[!^(]/.test(word)) shell.read(inRepository(word.replace(/^[^:]*:/, "")));
      break;
    }
  }
  return UNKNOWN;
};
