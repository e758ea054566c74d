import type { ToolScope, Verdict } from "../settings/rule-syntax.ts";
import { fitsStars } from "../text/stars.ts";
import { folded } from "../text/suggest.ts";
import { type Access, FULL_ACCESS, narrowed } from "./access.ts";
import { splitNames } from "./names.ts";
import { ABILITIES, type Ability, abilityNamed, isUnmatched, mcpName } from "./tool-names.ts";

/** One line of what a file says about tools. */
export interface ToolGrant {
  name: string;
  /** `*` for the whole tool. */
  pattern: string;
  verdict: Verdict;
}

/** All that one key of a file says about tools. */
export interface ToolGrants {
  grants: ToolGrant[];
  /** For the tools that it does not name. */
  otherwise: Verdict;
  /** Whether names for one ability add up, as in a list. In a map, the strictest holds. */
  addsUp?: boolean;
  /** Whether an unknown name may be that of a plugin's or an MCP server's tool. */
  keepsUnknown?: boolean;
}

export interface Translation {
  access: Access;
  notes: string[];
}

type Rules = ToolScope["rules"];

const EVERYTHING = /^(\*|\*\*|\*\*\/\*|:\*)$/;
const CLINE_TOOL = /^[\w-]{1,64}$/;

/** The grants in a list such as `Read, Bash(git:*), Agent(a, b)`. */
export function grantsIn(written: string | readonly string[], verdict: Verdict): ToolGrant[] {
  return splitNames(written).flatMap((entry) => {
    // Skills separate their tools with spaces, but "Microsoft Docs" is one name.
    const words = entry.length < 2000 ? (entry.match(/[^\s(]+(\([^)]*\))?/g) ?? []) : [];
    const isSeveral =
      words.length > 1 &&
      words.join(" ") === entry &&
      words.every((word) => abilityNamed(word.split("(")[0] ?? "") ?? (isUnmatched(word) || word.startsWith("mcp__")));
    return (isSeveral ? words : [entry]).flatMap((one) => {
      const open = one.indexOf("(");
      // A denial that is cut short takes the whole tool, and a grant gives nothing.
      if (open === -1 || !one.endsWith(")"))
        return { name: open > 0 && verdict === "deny" ? one.slice(0, open).trim() : one, pattern: "*", verdict };
      const [name, inside] = [one.slice(0, open).trim(), one.slice(open + 1, -1)];
      // A command may hold a comma of its own, but not one that ends a pattern.
      const patterns =
        abilityNamed(name) === ABILITIES.run ? inside.split(/(?<=\*),|, /) : inside.split(/,(?![^{]{0,200}\})/);
      return patterns.map((pattern) => ({
        name,
        pattern: pattern.trim() || (verdict === "deny" ? "*" : "()"),
        verdict,
      }));
    });
  });
}

/** The access that one key allows. What cannot be translated is left out and noted. */
export function translate({ grants: written, otherwise: given, addsUp, keepsUnknown }: ToolGrants): Translation {
  const isAll = ({ name, pattern }: ToolGrant) => /^(\*|all|all tools|inherit)$/i.test(name) && pattern === "*";
  const lastAll = written.findLastIndex(isAll);
  const otherwise = written[lastAll]?.verdict ?? given;
  const grants = written.filter(
    (grant, index) => !isAll(grant) && (addsUp || index > lastAll || otherwise === "allow" || grant.verdict === "deny"),
  );
  const notes: string[] = [];
  const [on, off, scopes]: [string[], string[], ToolScope[]] = [[], [], []];
  const byAbility = new Map<Ability, Map<string, Rules>>(Object.values(ABILITIES).map((it) => [it, new Map()]));
  const strangers: ToolGrant[] = [];
  const add = (ability: Ability, { name, pattern, verdict }: ToolGrant) => {
    const groups = byAbility.get(ability);
    const group = addsUp ? "" : folded(name);
    const rules = groups?.get(group) ?? [{ pattern: "*", verdict: otherwise }];
    rules.push({ pattern: EVERYTHING.test(pattern) ? "*" : pattern, verdict });
    groups?.set(group, rules);
  };
  for (const grant of grants) {
    const ability = abilityNamed(grant.name);
    if (ability) add(ability, grant);
    else strangers.push(grant);
    if (!ability && grant.verdict !== "allow") for (const it of abilitiesFitting(grant.name)) add(it, grant);
  }

  const access: Access = { ...FULL_ACCESS };
  for (const [ability, groups] of byAbility) {
    const lists = groups.size > 0 ? [...groups.values()].map(inForce) : [[{ pattern: "*", verdict: otherwise }]];
    const partial = lists.filter((rules) => rules.some(({ verdict }) => verdict !== "allow"));
    const isOpen = (rules: Rules) =>
      rules.some(({ verdict }) => (ability === ABILITIES.subagents ? verdict === "allow" : verdict !== "deny"));
    const isOn = partial.length === 0 || (ability.scope !== undefined && partial.every(isOpen));
    const { scope: tool } = ability;
    if (isOn && tool) scopes.push(...partial.map((rules) => ({ tool, rules })));
    (isOn ? on : off).push(...ability.tools);
    if (ability === ABILITIES.subagents) access.subagents = isOn;
    if (ability === ABILITIES.skills && !isOn && groups.size > 0) access.skills = skillsAllowedBy(lists);
    const wanted = grants.filter(({ name, verdict }) => verdict !== "deny" && abilityNamed(name) === ability);
    if (!isOn && wanted.length > 0 && ability.tools.length > 0)
      notes.push(`${ability.tools[0]} is off, because it cannot be allowed in part (${wanted[0]?.name})`);
  }

  const dropped: string[] = [];
  const kept: string[] = [];
  for (const { name, pattern, verdict } of strangers) {
    const mcp = mcpName(name);
    if (verdict !== "allow") {
      if (isUnmatched(name)) continue;
      // OpenCode joins a server and its tool with one underscore, and Cline with two.
      off.push(...(mcp ? [mcp.replace(/[^\w*-]/g, "_")] : new Set([name, name.replace(/_+/, "_*")])));
      if (!mcp && !name.includes("*")) kept.push(name);
    } else if (otherwise === "allow") {
      if (!addsUp && !isUnmatched(name) && !mcp) dropped.push(name);
    } else if (pattern === "*" && mcp && CLINE_TOOL.test(mcp)) on.push(mcp);
    else if (pattern === "*" && keepsUnknown && CLINE_TOOL.test(name)) {
      on.push(name);
      if (!name.includes("__")) kept.push(name);
    } else if (!/^none$/i.test(name)) dropped.push(name);
  }
  if (dropped.length > 0) notes.push(`Cline has no match for ${[...new Set(dropped)].join(", ")}`);
  if (kept.length > 0) notes.push(`not built in, so only a plugin's tool can match: ${kept.join(", ")}`);

  const limits = otherwise === "allow" ? { deniedTools: off } : { tools: [...new Set(inWrittenOrder(on, grants))] };
  return { access: narrowed({ ...access, ...limits, scopes }, FULL_ACCESS), notes };
}

/** From the last rule that covers everything. */
function inForce(rules: Rules): Rules {
  return rules.slice(rules.findLastIndex(({ pattern }) => pattern === "*"));
}

/** For a key such as `web*`. */
function abilitiesFitting(pattern: string): Ability[] {
  const names = ["read", "grep", "glob", "edit", "write", "bash", "webfetch", "websearch", "skill", "task"];
  return names.flatMap((name) => (fitsStars(pattern.toLowerCase(), name) && abilityNamed(name)) || []);
}

function skillsAllowedBy([rules = [], ...others]: Rules[]): string[] {
  const names = rules.slice(1).map(({ pattern }) => pattern.replace(/[: ]\*$/, ""));
  const isPlainList = others.length === 0 && rules.slice(1).every(({ verdict }) => verdict === "allow");
  return isPlainList ? names.filter((name) => !name.includes("*")).map((name) => name.toLowerCase()) : [];
}

function inWrittenOrder(tools: readonly string[], grants: readonly ToolGrant[]): string[] {
  const allowed = new Set(tools);
  const written = grants.flatMap(({ name }) => abilityNamed(name)?.tools ?? name);
  return [...written.filter((tool) => allowed.has(tool)), ...tools];
}
