import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { isBelow } from "../guard/paths.ts";
import { RELAY } from "../shell/invocation.ts";
import { endProcesses, listProcesses, markOf, SYSTEM_PATH } from "../shell/processes.ts";
import type { Launch, StartShell } from "../shell/shell.ts";
import { attempt } from "../system/attempt.ts";
import { CHILD_MARK } from "../system/environment.ts";
import { oneLine } from "../text/clip.ts";
import { systemProgram } from "./availability.ts";
import type { SandboxPlace, SandboxPolicy } from "./place.ts";
import type { HostProxy } from "./proxy.ts";
import type { FileRules } from "./rules.ts";
import { serviceSockets } from "./sockets.ts";
import { wrap } from "./wrap.ts";

/**
 * Runs outside. It stays bubblewrap's parent, so that what a completed run leaves running outlives this process, and
 * tidies up however this process ends. Removing a reserved folder would open it in other sandboxes, so the last does it.
 */
const KEEPER = `
line=$1 own=$2 proxy=$3; shift 3
for folder; do mkdir -p "$folder" && exec {fd}<"$folder" && flock -s $fd && held+=($fd); done 2>/dev/null
(for fd in \${held[@]}; do exec {fd}<&-; done; eval "exec $line")
for fd in \${held[@]}; do flock -xn $fd && rmdir "$(readlink /proc/self/fd/$fd)"; done 2>/dev/null
rm -rf "$own" "$proxy"`;

/**
 * The first lines for the shell inside, which reads its jobs from this process. `proxied` keeps the library's variables.
 * The sandbox ends with that shell, so at the end of its input it waits for all that the jobs have left running.
 */
const READY = `
search=$PATH; unset PATH SHLVL PWD OLDPWD TMPDIR; proxied=$(export -p); PATH=$search
own=" $(echo /proc/[0-9]*) "
is_busy() { for it in /proc/[0-9]*; do [[ $own == *" $it "* ]] || return 0; done; false; }
trap 'while is_busy; do sleep 0.3; done' EXIT
set -m; echo; exec >/dev/null 2>&1
`;

/** It opens the pipe only once it has its marks, so that whatever waits there can be found and ended. */
const JOB = 'exec >"$0" && cd -- "$1" 2>&1 && shift && exec "$@"';

/**
 * One running sandbox, in which commands start one after another or side by side. So they share processes and a
 * loopback: a server that one starts, the next can reach and kill.
 */
export class Sandbox {
  /** Those that it was started with. */
  readonly rules: FileRules;
  /** The addresses that its proxy has refused. */
  readonly refused: string[];
  /** The owner of all that its commands start. */
  readonly #id = randomUUID();
  readonly #keeper: ChildProcess;
  readonly #folder: string;
  readonly #mounted: Set<string>;
  readonly #readers = new Set<ChildProcess>();
  #isOpen = true;

  private constructor(keeper: ChildProcess, folder: string, rules: FileRules, refused: string[], proxy?: HostProxy) {
    this.rules = rules;
    this.refused = refused;
    this.#keeper = keeper;
    this.#folder = folder;
    this.#mounted = new Set(identitiesOf(rules));
    keeper.on("exit", () => {
      this.#isOpen = false;
      proxy?.close();
      // One whose job never began would wait for ever.
      for (const reader of this.#readers) reader.kill("SIGKILL");
    });
  }

  static async start(place: SandboxPlace, policy: SandboxPolicy, given: FileRules): Promise<Sandbox> {
    mkdirSync(place.sandboxes, { recursive: true, mode: 0o700 });
    const refused: string[] = [];
    const hosts = policy.isReadOnly ? undefined : policy.hosts;
    const proxy = hosts && (await (await import("./proxy.ts")).startProxy(hosts, place.env, (it) => refused.push(it)));
    const folder = mkdtempSync(join(place.sandboxes, "s"));
    const reserved = given.reserved.filter((path) => attempt(() => mkdirSync(path, { recursive: true }) ?? path));
    const isOwn = (socket: string) =>
      given.write.includes(socket) || [...place.roots, ...given.hidden].some((at) => isBelow(socket, at));
    const sockets = policy.isReadOnly ? [] : serviceSockets(place.env).filter((socket) => !isOwn(socket));
    const rules = { ...given, reserved, hidden: [...given.hidden, ...sockets] };
    try {
      const line = await wrap("exec /bin/bash --norc", { place, policy, rules, folder, proxy });
      const socat = systemProgram("socat", place.env);
      const keeper = spawn(
        "/bin/bash",
        ["--norc", "-c", KEEPER, "crew-sandbox", line, folder, proxy?.folder ?? "", ...reserved],
        {
          cwd: "/",
          // A first-level bash whose input is a socket reads the user's .bashrc.
          env: { PATH: `${SYSTEM_PATH}${socat ? `:${dirname(socat)}` : ""}`, SHLVL: "2" },
          detached: true,
        },
      );
      const sandbox = new Sandbox(keeper, folder, rules, refused, proxy);
      await readiness(keeper, `${proxy?.setUp ?? ""}${READY}`);
      return sandbox;
    } catch (error) {
      proxy?.close();
      for (const path of [folder, proxy?.folder]) if (path) rmSync(path, { recursive: true, force: true });
      throw error;
    }
  }

  /** Whether it runs, and still holds to `rules`. A mount is lost when its file is replaced or removed from outside. */
  holds(rules: FileRules): boolean {
    if (!this.#isOpen || !this.rules.reserved.every((folder) => existsSync(folder))) return false;
    return identitiesOf(rules).every((identity) => this.#mounted.has(identity));
  }

  async hasProcesses(): Promise<boolean> {
    return this.#isOpen && (await listProcesses(this.#id)).length > 0;
  }

  /** It takes no more commands, and ends once those that it has are over. */
  close(): void {
    this.#isOpen = false;
    this.#keeper.stdin?.end();
  }

  /** Gives `work` the means to start one command's shell inside. Its output comes through a named pipe. */
  async withShell<T>(work: (start: StartShell) => Promise<T>): Promise<T> {
    const pipe = join(this.#folder, randomUUID());
    await promisify(execFile)("mkfifo", [pipe], { env: { PATH: SYSTEM_PATH } });
    let reader: ChildProcess | undefined;
    try {
      return await work((launch) => (reader = this.#start(launch, pipe)));
    } finally {
      rmSync(pipe, { force: true });
      if (reader) this.#readers.delete(reader);
      // The job may have begun just after the Shell ended its processes.
      if (reader?.killed || reader?.signalCode) await endProcesses(pipe);
    }
  }

  #start({ program, args, cwd, env }: Launch, pipe: string): ChildProcess {
    if (this.#keeper.exitCode !== null || this.#keeper.signalCode) throw new Error("its sandbox has ended");
    const marks = `${env[CHILD_MARK]}${markOf(this.#id)}${markOf(pipe)}`;
    const reader = spawn("/bin/sh", ["-c", `exec ${RELAY} <"$0"`, pipe], {
      cwd,
      env: { PATH: SYSTEM_PATH, [CHILD_MARK]: marks },
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    if (reader.pid === undefined) return reader;
    this.#readers.add(reader);
    // They travel as exports, because anyone can read a command line.
    const variables = Object.entries({ ...env, [CHILD_MARK]: marks }).flatMap(([name, value]) =>
      value !== undefined && /^[a-z_]\w*$/i.test(name) ? `${name}=${value}` : [],
    );
    const shell = quote(["/bin/sh", "-c", JOB, pipe, cwd, program, ...args]);
    const job = `(set +m; export ${quote(variables)}; eval "$proxied"; exec ${shell}) </dev/null & disown`;
    this.#keeper.stdin?.write(`${job}\n`);
    return reader;
  }
}

function identitiesOf({ write, readOnly, hidden, sharedGit, excludes }: FileRules): string[] {
  const identity = (path: string) => {
    const stats = attempt(() => statSync(path));
    return stats ? `${path} ${stats.ino} ${stats.birthtimeMs}` : [];
  };
  // Git replaces these, and the sandbox would go on with the old ones.
  const history = sharedGit ? ["packed-refs", "shallow"].map((name) => join(sharedGit, name)) : [];
  const mounts = Object.entries({ write, readOnly, hidden, history }).flatMap(([kind, paths]) =>
    paths.flatMap(identity).map((it) => `${kind} ${it}`),
  );
  return excludes ? [...mounts, excludes.text] : mounts;
}

/** Resolves once the shell inside answers. From then on the sandbox does not keep this process alive. */
async function readiness(keeper: ChildProcess, firstLines: string): Promise<void> {
  let complaint = "";
  keeper.stderr?.setEncoding("utf8").on("data", (text) => (complaint += text));
  keeper.stdin?.on("error", () => {}).write(firstLines);
  await new Promise((resolve, reject) => {
    keeper.stdout?.once("data", resolve);
    keeper.on("error", reject).on("close", () => reject(new Error(oneLine(complaint || "it ended at once", 300))));
  });
  for (const stream of [keeper.stdout, keeper.stderr]) stream?.destroy();
  // Bun's is no socket.
  (keeper.stdin as Partial<Socket>).unref?.();
  keeper.unref();
}
