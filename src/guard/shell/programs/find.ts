import { UNKNOWN, Unreadable } from "../../action.ts";
import { isOutside } from "../../call-context.ts";
import { type FolderEntry, walk } from "../../listing.ts";
import { basename, isFolder } from "../../paths.ts";
import { wildcard } from "../../wildcard.ts";
import { parseOptions } from "../options.ts";
import type { Program, SimulatedShell } from "../shell.ts";
import { listing } from "./printers.ts";
import { runOnEach } from "./wrappers.ts";

const MAX_TERMS = 500;
const TAKES_VALUE =
  /^-([acm](time|min)|size|newer\w*|perm|user|group|[ug]id|links|inum|i?regex|regextype|i?lname|fstype|printf|samefile)$/;

type FindTest = (entry: FolderEntry) => boolean;

/** One `-print`, `-delete` or `-exec`, and the paths that reach it. */
interface FindAction {
  command?: string[];
  paths: string[];
}

/** A find expression, evaluated on the real tree. A test that it does not know, such as an age, passes everything. */
class Expression {
  readonly steps: FindAction[] = [];
  readonly test: FindTest;
  minDepth = 0;
  maxDepth = Number.POSITIVE_INFINITY;
  isPruned = false;
  readonly #words: string[];

  constructor(words: string[]) {
    this.#words = words;
    const test = this.#either();
    const print = this.steps.length === 0 ? this.#step() : () => true;
    this.test = (entry) => test(entry) && print(entry);
  }

  #either(): FindTest {
    const branches: FindTest[][] = [[]];
    for (let word = this.#words.shift(); word !== undefined && word !== ")"; word = this.#words.shift()) {
      if (word === "-o" || word === "-or") branches.push([]);
      else branches.at(-1)?.push(this.#term(word));
    }
    return (entry) => branches.some((terms) => terms.every((term) => term(entry)));
  }

  #term(word: string): FindTest {
    const next = () => this.#words.shift() ?? "";
    if (word === "(") return this.#either();
    if (word === "!" || word === "-not") {
      const term = this.#term(next());
      return (entry) => !term(entry);
    }
    if (/^-i?(name|path|wholename)$/.test(word)) {
      const fold = (text: string) => (word.startsWith("-i") ? text.toLowerCase() : text);
      const matches = wildcard(fold(next()));
      return (entry) => matches(fold(/^-i?name$/.test(word) ? entry.name : entry.path));
    }
    if (word === "-type") {
      const types = next();
      return (entry) => types.includes(entry.isFolder ? "d" : "f");
    }
    if (/^-(exec|ok)(dir)?$/.test(word)) {
      const end = this.#words.findIndex((word) => word === ";" || word === "+");
      const command = this.#words.splice(0, end === -1 ? this.#words.length : end);
      next();
      return this.#step(command);
    }
    if (word === "-delete") return this.#step(["rm", "{}"]);
    if (word === "-print" || word === "-print0") return this.#step();
    // What is empty holds nothing to lose, and a pattern in another dialect is not guessed at.
    if (word === "-empty" || (/^-i?regex$/.test(word) && next())) return () => false;
    if (word === "-prune") return () => Object.assign(this, { isPruned: true }).isPruned;
    if (word === "-mindepth") this.minDepth = Number(next());
    else if (word === "-maxdepth") this.maxDepth = Number(next());
    else if (TAKES_VALUE.test(word)) next();
    return () => true;
  }

  #step(command?: string[]): FindTest {
    const step: FindAction = { command, paths: [] };
    this.steps.push(step);
    return ({ path }) => step.paths.push(path) > 0;
  }
}

function search(root: string, folder: string, expression: Expression, shell: SimulatedShell): void {
  const visit = (entry: FolderEntry) => {
    expression.isPruned = false;
    if (entry.depth >= expression.minDepth) expression.test(entry);
    // The top of these two stands for the rest.
    return (
      !expression.isPruned && entry.depth < expression.maxDepth && !/(^|\/)(\.git|node_modules)\/./.test(entry.path)
    );
  };
  const prefix = root.endsWith("/") ? root : `${root}/`;
  if (visit({ path: root, name: basename(root), depth: 0, isFolder: isFolder(folder) }))
    walk(folder, (entry) => visit({ ...entry, path: prefix + entry.path }));
  // Out there, what matches by the time that it runs is reason enough.
  if (isOutside(folder, shell.context) || shell.scope.remote)
    for (const { paths } of expression.steps) if (paths.length === 0) paths.push(prefix + UNKNOWN);
}

export const find: Program = ({ args }, shell) => {
  if (args.length > MAX_TERMS) throw new Unreadable(`its find has more than ${MAX_TERMS} arguments`);
  const words = args.slice(
    Math.max(
      0,
      args.findIndex((arg) => !/^-[HLPEx]$/.test(arg)),
    ),
  );
  const firstTerm = words.findIndex((word) => /^[-(!]/.test(word));
  const given = words.splice(0, firstTerm === -1 ? words.length : firstTerm);
  const roots = (given.length > 0 ? given : ["."]).map((root) => [root, shell.locate(root)] as const);
  const expression = new Expression(words);
  let hasSearched = false;
  const results = () => {
    if (!hasSearched) for (const [root, folder] of roots) search(root, folder, expression, shell);
    hasSearched = true;
    return expression.steps;
  };
  if (expression.steps.some(({ command }) => command)) {
    for (const { command, paths } of results()) {
      listing(paths, shell);
      if (command) runOnEach(command, "{}", paths.length > 0 ? paths : [`${roots[0]?.[0]}/${UNKNOWN}`], shell);
    }
  }
  return () =>
    listing(
      results().flatMap(({ command, paths }) => (command ? [] : paths)),
      shell,
    );
};

/** fd, as the find that does the same. Its pattern is taken as plain text. */
export const fd: Program = ({ args, ...call }, shell) => {
  const at = args.findIndex((arg) => /^(-[xX]|--exec(-batch)?)$/.test(arg));
  const options = parseOptions(
    at === -1 ? args : args.slice(0, at),
    "-e -t -d -E --extension --type --max-depth --exclude",
  );
  const [pattern = "", ...roots] = options.operands;
  const name = options.has("-g --glob") ? pattern : `*${pattern.replace(/^\.$|[\\^$]/g, "")}*`;
  const command = at === -1 ? [] : args.slice(at + 1);
  const terms = [
    ...["-mindepth", "1", "-name", name],
    ...(options.has("-H -u --hidden") ? [] : ["!", "-path", "*/.[!./]*"]),
    ...options
      .values("-e --extension")
      .slice(0, 1)
      .flatMap((extension) => ["-name", `*.${extension}`]),
    ...(at === -1 ? [] : ["-exec", ...command, ...(command.includes("{}") ? [] : ["{}"]), ";"]),
  ];
  return find({ ...call, args: [...roots, ...terms] }, shell);
};
