import type { StdioOptions } from "node:child_process";
import { existsSync } from "node:fs";
import { builtin } from "./builtin.ts";
import type { Environment } from "./environment.ts";
import { isMissing } from "./errors.ts";

/** The first with `merge-tree --write-tree`. */
const OLDEST = { major: 2, minor: 38 };

/** The user's settings that would run a hook, hide a file or change an answer. Filters and line endings stay theirs. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.untrackedCache=false",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "core.filesRefLockTimeout=1000",
  "core.packedRefsTimeout=10000",
  "index.sparse=false",
  "submodule.recurse=false",
  "diff.suppressBlankEmpty=false",
  "merge.renames=true",
  "merge.directoryRenames=false",
  "merge.conflictStyle=merge",
].flatMap((setting) => ["-c", setting]);

/** Of git's variables, those that describe the installation, and not some repository or command. */
const INHERITED = /^GIT_(CONFIG_(?!PARAMETERS)|EXEC_PATH|CEILING_|DISCOVERY_|SSH|SSL_|ASKPASS|PROXY_|LFS_)/;

const OURS = {
  LC_ALL: "C",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "crew",
  GIT_AUTHOR_EMAIL: "crew@localhost",
  GIT_COMMITTER_NAME: "crew",
  GIT_COMMITTER_EMAIL: "crew@localhost",
};

interface GitOptions {
  input?: string;
  /** Exit code 1 is an answer, not a failure. */
  mayDecline?: boolean;
  timeout?: number;
}

/** Runs git in one folder. Input and output hold one character per byte, since a file's name need not be UTF-8. */
export class Git {
  readonly #cwd: string;
  readonly #env?: Environment;
  readonly #settings: string[];

  private constructor(cwd: string, env?: Environment, settings = SETTINGS) {
    this.#cwd = cwd;
    this.#env = env;
    this.#settings = settings;
  }

  static in(cwd: string, env: Environment): Git {
    const kept = Object.entries(env).filter(([name]) => !name.startsWith("GIT_") || INHERITED.test(name));
    return new Git(cwd, { ...Object.fromEntries(kept), ...OURS });
  }

  /** For a look at what the user's own git would see, with their settings and variables. */
  static asUser(cwd: string, env?: Environment): Git {
    // An optional lock on the index could make the user's own git command fail.
    return new Git(cwd, env, ["--no-optional-locks", "-c", "core.fsmonitor=false"]);
  }

  with(variables: Environment, cwd = this.#cwd): Git {
    return new Git(cwd, { ...this.#env, ...variables }, this.#settings);
  }

  async run(args: string[], call?: GitOptions): Promise<string> {
    return (await this.answer(args, call)).output;
  }

  async line(args: string[], call?: GitOptions): Promise<string> {
    return (await this.run(args, call)).trim();
  }

  /** For a command that ends each record with a NUL. */
  async records(args: string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").slice(0, -1);
  }

  answer(
    args: string[],
    { input, mayDecline, timeout }: GitOptions = {},
  ): Promise<{ output: string; declined: boolean }> {
    return new Promise((resolve, reject) => {
      // In a group of its own, git outlives a Ctrl-C or a kill of ours, and so leaves no lock in the user's repository.
      const detached = process.platform !== "win32";
      const stdio: StdioOptions = [input ? "pipe" : "ignore", "pipe", "pipe"];
      const child = builtin("node:child_process").spawn("git", [...this.#settings, ...args], {
        cwd: this.#cwd,
        env: this.#env,
        detached,
        stdio,
        timeout,
      });
      const output: Buffer[] = [];
      const complaint: Buffer[] = [];
      child.on("error", (error) => reject(isMissing(error) ? this.#missing() : error));
      child.stdout?.on("data", (chunk) => output.push(chunk));
      child.stderr?.on("data", (chunk) => complaint.push(chunk));
      // A git that stops reading explains itself by its exit code.
      child.stdin?.on("error", () => {}).end(Buffer.from(input ?? "", "latin1"));
      child.on("close", (code, signal) => {
        if (code === 0 || (code === 1 && mayDecline))
          return resolve({ output: Buffer.concat(output).toString("latin1"), declined: code === 1 });
        const cause = Buffer.concat(complaint).toString().trim() || (signal ?? `exit code ${code}`);
        reject(new Error(`git ${args[0]} failed in ${this.#cwd}: ${cause}`));
      });
    });
  }

  /** For a caller that cannot wait for a promise. The output is UTF-8, and a failure is part of the result. */
  runSync(args: string[], timeout?: number) {
    const options = { cwd: this.#cwd, env: this.#env, encoding: "utf8", timeout, maxBuffer: 1 << 26 } as const;
    return builtin("node:child_process").spawnSync("git", [...this.#settings, ...args], options);
  }

  #missing(): Error {
    if (!existsSync(this.#cwd)) return new Error(`There is no folder ${this.#cwd}.`);
    return new Error(`git is not installed, or not on the PATH. Install git ${OLDEST.major}.${OLDEST.minor} or later.`);
  }
}

const recentOnPath = new Set<string | undefined>();

export async function requireRecentGit(folder: string, env: Environment): Promise<void> {
  if (recentOnPath.has(env.PATH)) return;
  const version = await Git.in(folder, env).line(["version"]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST.major || (major === OLDEST.major && minor < OLDEST.minor))
    throw new Error(`Worktrees need git ${OLDEST.major}.${OLDEST.minor} or later, and this is ${version}.`);
  recentOnPath.add(env.PATH);
}

export const nulEnded = (records: string[]) => records.map((record) => `${record}\0`).join("");
