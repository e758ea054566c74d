import type { Command, SyntaxNode } from "unbash";
import type { ToolScope, Verdict } from "../../settings/rule-syntax.ts";
import { type Action, type ProgramRun, UNKNOWN } from "../action.ts";
import type { CallContext } from "../call-context.ts";
import { isWithin, real } from "../paths.ts";
import { commandMatcher, plainForm } from "../user-rules.ts";
import { parseGit } from "./options.ts";
import { firstUnfit, isSpeltOut } from "./plain-syntax.ts";

export interface ScopeBreach {
  verdict: Verdict;
  culprit: Action | string;
}

/** Whoever allows one of these allows what it is told to run. */
const RUNNER = /^(npm|npx|pnpm|pnpx|yarn|bunx?|uvx?|poetry|pipenv|pdm|pipx|hatch|conda|bundle|docker|podman|kubectl)\b/;
const HARMLESS_GIT_SETTING =
  /^(user\.(name|email)|color\.[\w.]+|core\.(quotepath|autocrlf)|core\.pager=cat$|commit\.gpgsign)(=|$)/i;

/** Holds a command line to a `Bash(…)` scope: each command in it as typed, and each that those would start. */
export function shellBreaches(
  source: string,
  actions: readonly Action[],
  scope: ToolScope,
  context: CallContext,
): ScopeBreach[] {
  const [{ verdict: otherwise } = { verdict: "deny" as const }, ...written] = scope.rules;
  const rules = written.map((rule) => ({ ...rule, matches: commandMatcher(rule.pattern) }));
  const ruleFor = (command: string) => rules.findLast(({ matches }) => matches(command));
  const runs = actions.filter((action) => action.kind === "run");

  const barred = runs.flatMap((run): ScopeBreach[] => {
    const [typed = ""] = run.via.length === 2 ? run.via : [];
    const forms = [typed, run.via.at(-1) ?? "", plainForm(run.name, run.args)].filter(Boolean);
    // What is known only when it runs could be anything that a rule bars.
    const [known = "", hidden] = plainForm(run.name, run.args).split(UNKNOWN);
    const suspected = hidden === undefined ? [] : rules.filter(({ pattern }) => pattern.startsWith(known));
    return [...forms.flatMap((form) => ruleFor(form) ?? []), ...suspected].map(({ verdict }) => ({
      verdict,
      culprit: run,
    }));
  });
  if (otherwise === "allow") return barred;

  const isListed = ({ name, args }: Command) => {
    if (!name || !isSpeltOut(name) || /\s/.test(name.value)) return false;
    const words = [name.value, ...args.map((arg) => (arg.type === "Word" ? arg.value : UNKNOWN))];
    return name.value === "cd" || ruleFor(words.join(" ")) !== undefined;
  };
  const isCovered = (run: ProgramRun & Action) => {
    if (run.name === "cd") return true;
    if (!isWithin(real(run.cwd), context.workspace) && !isWithin(real(run.cwd), context.cwd)) return false;
    const own = ruleFor(run.via.at(-1) ?? "");
    if (run.name === "git" && gitRunsOthers(run.args)) return false;
    const covers = (pattern = "") => RUNNER.test(pattern) || pattern.split(/[\s/*:]/).includes(run.name);
    const isTyped = run.via.length === 2 && ruleFor(run.via[0] ?? "") !== undefined;
    return own !== undefined || isTyped || run.via.some((outer) => covers(ruleFor(outer)?.pattern));
  };
  const fits = (node: SyntaxNode) =>
    node.type === "Command" ? isListed(node) : node.type.startsWith("HereDoc") || undefined;
  const unlisted = firstUnfit(source, fits) ?? runs.find((run) => !isCovered(run));
  return unlisted ? [...barred, { verdict: otherwise, culprit: unlisted }] : barred;
}

/** The ways to have git start a command of one's choice, now or later. */
function gitRunsOthers(args: readonly string[]): boolean {
  const { verb, rest, own } = parseGit(args);
  if (own.has("--config-env --exec-path") || own.values("-c").some((it) => !HARMLESS_GIT_SETTING.test(it))) return true;
  if (verb === "config") {
    const [key = "", value] = rest.filter((arg) => !arg.startsWith("-") && !/^(get|set)$/.test(arg));
    return value !== undefined && !HARMLESS_GIT_SETTING.test(key);
  }
  const has = (pattern: RegExp) => rest.some((arg) => pattern.test(arg));
  if (verb === "rebase") return has(/^-\w*x|^--ex/);
  if (verb === "grep") return has(/^-\w*O|^--op/);
  if (verb === "clone" && has(/^-[uc]|^--(config|template)/)) return true;
  if (verb === "bisect" || verb === "submodule") return has(/^(run|foreach)$/);
  return (
    /^(difftool|mergetool|filter-branch)$/.test(verb) || verb.includes(UNKNOWN) || has(/^--(upload-p|receive-p|exec)/)
  );
}
