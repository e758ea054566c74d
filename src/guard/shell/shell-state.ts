import { type Action, type Effect, type Stream, UNKNOWN, Unreadable } from "../action.ts";
import type { CallContext } from "../call-context.ts";
import { absolute, basename, dirname, isWithin, portable, real } from "../paths.ts";
import type { Scope, SimulatedShell } from "./shell.ts";

const MAX_DEPTH = 64;
const MAX_STEPS = 100_000;
/** Bash sets these itself, to values that do not matter here. */
const SET_BY_SHELL = /^([$?!#0_-]|RANDOM|SECONDS|LINENO|PPID|E?UID|BASH\w*|OSTYPE|HOSTNAME|EPOCH\w+|REPLY)$/;

/** The pretend shell's state, and the record of what it has been asked to do. */
export abstract class ShellState implements SimulatedShell {
  readonly context: CallContext;
  readonly actions: Action[] = [];
  readonly swept: SimulatedShell["swept"] = new Map();
  readonly made: SimulatedShell["made"] = new Map();
  scope: Scope;
  hasRunOthers = false;
  isCaptured = false;
  branch?: string;
  protected via: readonly string[] = [];
  protected isGuessing = false;
  readonly #deadline: number;
  readonly #links = new Map<string, string>();
  #steps = 0;
  #depth = 0;

  constructor(context: CallContext, deadline: number) {
    this.context = context;
    this.#deadline = deadline;
    this.scope = { cwd: context.cwd, variables: new Map(), positional: [], folderStack: [] };
  }

  abstract run(argv: readonly string[], stdin?: Stream): Stream;
  abstract guess(name: string, args: readonly string[], stdin?: Stream): void;
  abstract script(source: string, stdin?: Stream): Stream;

  spend(): void {
    if (++this.#steps > MAX_STEPS) throw new Unreadable(`it takes more than ${MAX_STEPS} steps to follow`);
    if (Date.now() > this.#deadline) throw new Unreadable("the guard ran out of time");
  }

  protected nested<T>(work: () => T): T {
    this.spend();
    if (++this.#depth > MAX_DEPTH) throw new Unreadable(`it is nested more than ${MAX_DEPTH} levels deep`);
    try {
      return work();
    } finally {
      this.#depth--;
    }
  }

  subshell<T>(work: () => T, changes?: Partial<Scope>): T {
    const outer = this.scope;
    this.scope = { ...outer, variables: new Map(outer.variables), folderStack: [...outer.folderStack], ...changes };
    try {
      return this.nested(work);
    } finally {
      this.scope = outer;
    }
  }

  variable(name: string): string[] | undefined {
    const { variables, positional, cwd, hasSourced, remote } = this.scope;
    if (name === "@" || name === "*") return positional;
    if (/^[1-9]\d*$/.test(name)) return positional.slice(Number(name) - 1, Number(name));
    if (name === "PWD") return [cwd];
    const set = variables.get(name);
    if (set) return set;
    const { env, home, temps } = this.context;
    if (name === "HOME") return [home];
    if (Object.hasOwn(env, name) && env[name] !== undefined && !remote) return [env[name]];
    if (name === "TMPDIR") return temps.slice(0, 1);
    if (name === "USER" || name === "LOGNAME") return [basename(home)];
    return hasSourced || remote || SET_BY_SHELL.test(name) ? [UNKNOWN] : undefined;
  }

  locate(word: string): string {
    const path = absolute(this.scope.cwd, word);
    for (const [link, target] of this.#links) if (isWithin(path, link)) return target + path.slice(link.length);
    return path;
  }

  link(word: string, target: string): void {
    const path = this.locate(word);
    this.#links.set(path, absolute(dirname(path), target));
  }

  emit(effect: Effect): void {
    this.spend();
    const { remote } = this.scope;
    if (remote && effect.kind !== "run") {
      // Of another machine's files, only the loss of its root or its home is plain to see.
      const isRuin =
        effect.kind === "delete" && ["/", this.context.home].includes(effect.path.replace(/(.)?\/\*$/, "$1") || "/");
      if (remote === "container" || !isRuin) return;
    }
    this.actions.push({ ...effect, via: this.via, ...(this.isGuessing && { isGuessed: true }) });
  }

  read(word: string, details?: Parameters<SimulatedShell["read"]>[1]): Stream {
    const named = this.locate(word);
    if (word) this.emit({ kind: "read", path: this.#real(word), named, ...details });
    return this.made.get(named)?.text ?? UNKNOWN;
  }

  write(...[word, how, { isRecursive, text } = {}]: Parameters<SimulatedShell["write"]>): void {
    if (!word || /^\/dev\/(null|std(out|err)|tty|fd\/\d+)$/.test(word)) return;
    const named = this.locate(word);
    if (how !== "permissions" && !this.isGuessing) this.made.set(named, { text });
    this.emit({ kind: "write", path: this.#real(word), named, how, isRecursive });
  }

  delete(word: string, details: Parameters<SimulatedShell["delete"]>[1]): void {
    if (!word) return;
    // Removing a link leaves its target alone, unless a slash says to go through it.
    const goesThrough = /(^|[\\/])\.{0,2}$/.test(word);
    const spelt = portable(word);
    const path = goesThrough ? this.#real(word) : absolute(this.#real(dirname(spelt)), `./${basename(spelt)}`);
    this.emit({ kind: "delete", path, isSwept: this.swept.has(word), ...details });
  }

  /** `link/..` is the parent of the link's target, so dots are left for the file system to resolve. */
  #real(word: string): string {
    const spelt = portable(word);
    if (!spelt.includes("..") || this.#links.size > 0) return real(this.locate(word));
    return real(spelt.startsWith("/") ? spelt : `${this.scope.cwd}/${spelt}`);
  }
}
