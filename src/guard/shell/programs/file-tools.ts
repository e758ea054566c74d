import { basename, dirname, exists, isFolder } from "../../paths.ts";
import { isSecret } from "../../secrets.ts";
import { parseOptions } from "../options.ts";
import { named, type Program, type SimulatedShell } from "../shell.ts";

const isRemote = (word: string) => /^([\w.@-]{2,}:|\w+:\/\/)/.test(word);

/** Copying a secret under a name that is no secret's is the first half of reading it. */
export function copy(sources: readonly string[], target: string, shell: SimulatedShell, keepsExisting = false): void {
  const intoFolder = sources.length > 1 || target.endsWith("/") || isFolder(shell.locate(target));
  for (const source of sources) {
    const destination = intoFolder ? `${target}/${basename(source)}` : target;
    const path = shell.locate(destination);
    const staysSecret = isSecret(path, shell.context.home) && !/\/(public|static|www|docs)\//.test(path);
    if (isRemote(target)) shell.read(source, { isSent: true });
    else {
      const text = isRemote(source) || staysSecret ? undefined : shell.read(source);
      if (!(keepsExisting && exists(path))) shell.write(destination, "replace", { text });
    }
  }
}

function sourcesAndTarget(args: readonly string[], valued: string) {
  const options = parseOptions(args, `-t --target-directory ${valued}`);
  const [folder] = options.values("-t --target-directory");
  const sources = folder ? options.operands : options.operands.slice(0, -1);
  return { options, sources, target: folder ? `${folder}/` : (options.operands.at(-1) ?? "") };
}

/** Programs that delete, move or overwrite files. */
export const FILE_TOOLS: Record<string, Program> = {
  ...named("rm unlink shred srm", ({ args }, shell) => {
    const options = parseOptions(args, "-n -s");
    if (options.has("--help --version")) return "";
    for (const word of options.operands) shell.delete(word, { isRecursive: options.has("-r -R --recursive") });
    return "";
  }),
  ...named("rimraf del-cli trash trash-put", ({ args }, shell) => {
    for (const word of parseOptions(args).operands) shell.delete(word, { isRecursive: true });
  }),
  mv({ args }, shell) {
    const { options, sources, target } = sourcesAndTarget(args, "-S");
    for (const source of sources) shell.delete(source, { isRecursive: true, isMoved: target !== "/dev/null" });
    copy(sources, target, shell, options.has("-n --no-clobber"));
  },
  ...named("cp install", ({ args }, shell) => {
    const { options, sources, target } = sourcesAndTarget(args, "-m -o -g -S");
    copy(sources, target, shell, options.has("-n --no-clobber"));
  }),
  scp({ args }, shell) {
    const { operands } = parseOptions(args, "-i -P -o -F -J -l -c");
    copy(operands.slice(0, -1), operands.at(-1) ?? "", shell);
  },
  rsync({ args }, shell) {
    const options = parseOptions(args, "-e -f --rsh --exclude --include --filter --exclude-from --files-from");
    const [sources, target = ""] = [options.operands.slice(0, -1), options.operands.at(-1)];
    if (options.has("-n --dry-run --list-only")) return;
    copy(sources, target, shell);
    for (const source of sources) {
      if (options.has("--remove-source-files")) shell.delete(source, { isRecursive: true, isMoved: true });
      if (args.some((arg) => arg.startsWith("--del")) && !isRemote(target))
        shell.delete(/\/\.?$/.test(source) ? target : `${target}/${basename(source)}`, { isRecursive: true });
    }
  },
  ln({ args }, shell) {
    const options = parseOptions(args);
    const [target = "", given = "."] = options.operands;
    const link = isFolder(shell.locate(given)) && !options.has("-n -T") ? `${given}/${basename(target)}` : given;
    shell.write(link, options.has("-f --force") ? "replace" : "append");
    shell.link(link, options.has("-s --symbolic") ? target : shell.locate(target));
  },
  mkdir({ args }, shell) {
    for (const word of parseOptions(args, "-m").operands) {
      for (let path = shell.locate(word); path.length > 1 && !shell.made.has(path); path = dirname(path)) {
        shell.spend();
        shell.made.set(path, {});
      }
    }
    return "";
  },
  touch({ args }, shell) {
    for (const word of parseOptions(args, "-d -r -t").operands) shell.write(word, "append");
  },
  tee({ args, stdin }, shell) {
    const options = parseOptions(args);
    for (const word of options.operands)
      shell.write(word, options.has("-a --append") ? "append" : "replace", { text: stdin });
    return stdin;
  },
  truncate({ args }, shell) {
    for (const word of parseOptions(args, "-s -r --size").operands) shell.write(word, "replace");
  },
  dd({ args }, shell) {
    for (const arg of args) {
      if (arg.startsWith("if=")) shell.read(withHome(arg.slice(3), shell));
      if (arg.startsWith("of=")) shell.write(withHome(arg.slice(3), shell), "replace");
    }
  },
  ...named("chmod chown chgrp chattr", ({ args }, shell) => {
    const isRecursive = args.some((arg) => /^-[cfvhL]*R|^--recursive/.test(arg));
    const [mode = "", ...files] = args.filter((arg) => !/^-[RcfvhL]+$|^--/.test(arg));
    // These are the modes that a private folder should have.
    if (/^(0?[67]00|go-\w+)$/.test(mode) && files.every((file) => /\/\.(ssh|gnupg|aws)\b/.test(shell.locate(file))))
      return;
    for (const file of files) shell.write(file, "permissions", { isRecursive });
  }),
  tar({ args: [first = "", ...rest] }, shell) {
    const options = parseOptions(
      [first.startsWith("-") ? first : `-${first}`, ...rest],
      "-f -C -T -X --file --exclude --directory",
    );
    shell.hasRunOthers = true;
    if (!options.has("-c -r --create")) return;
    const [folder = "."] = options.values("-C --directory");
    for (const word of options.operands) {
      const member = word.startsWith("/") ? word : `${folder}/${word}`;
      shell.read(member);
      if (options.has("--remove-files")) shell.delete(member, { isRecursive: true, isMoved: true });
    }
  },
  zip({ args }, shell) {
    const excluded = args.indexOf("-x");
    for (const word of parseOptions(excluded === -1 ? args : args.slice(0, excluded)).operands.slice(1))
      shell.read(word);
  },
  ...named("gzip bzip2 xz zstd", ({ args }, shell) => {
    for (const word of parseOptions(args).operands) shell.read(word);
  }),
  "ssh-keygen"({ args }, shell) {
    const options = parseOptions(args, "-f -t -b -C -N -E -R -F");
    if (!options.has("-l -y -e -p -R -F -Y")) for (const file of options.values("-f")) shell.write(file, "replace");
  },
  sqlite3({ args }, shell) {
    const [database] = args.filter((arg) => !arg.startsWith("-"));
    if (database && !args.includes("-readonly")) shell.write(database, "edit");
  },
};

/** Bash also expands a tilde after the `=` of an argument, and people expect it after `@`. */
export function withHome(word: string, shell: SimulatedShell): string {
  return word.replace(/^~(?=\/|$)/, () => shell.context.home);
}
