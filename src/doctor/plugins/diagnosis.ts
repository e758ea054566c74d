import { basename } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { clip } from "../../text/clip.ts";
import { didYouMean } from "../../text/suggest.ts";
import { error, info, type Observation, ok, warning } from "../check.ts";
import type { Probe } from "../probe/probe.ts";
import { HOOK_NAMES, type Load, type LoadRequest } from "../probe/protocol.ts";
import { seconds, some } from "../wording.ts";
import type { Imports } from "./imports.ts";

const INSTALL = "Add each package to its dependencies and run `npm install` in its folder; correct each file's path.";
const LABELS: Record<string, string> = { automationEvents: "automation events", mcpServers: "MCP servers" };

/** By Cline's message, or else by the phase. The first that fits is given. */
const FIXES: [RegExp, string][] = [
  [
    /timed out|no answer/,
    "Start less at load: import heavy packages where they are used, and await nothing slow in setup. CLINE_PLUGIN_IMPORT_TIMEOUT_MS lengthens the import's share.",
  ],
  [/Cannot find (module|package)/, INSTALL],
  [
    /Invalid plugin (module|name|manifest)/,
    'Export as default an object with `name` and `manifest: { capabilities: [...] }`. If the file is not a plugin, name the real entry under "cline" in package.json.',
  ],
  [/capabilit/, "Correct `manifest.capabilities` in the plugin's code. The list in package.json does not count."],
  [/^running/, "Catch every promise that setup leaves running, and do not call process.exit."],
  [/^process/, "Do not end or block the process from a plugin."],
  [/^/, "Correct the plugin, or remove it. `crew check` shows its logs."],
];
const SUMMARIES: Record<NonNullable<Load["failure"]>["phase"], string> = {
  import: "found, but not loaded",
  process: "found, but it ended or blocked the process that loaded it",
  setup: "loaded, but not registered",
  manifest: "loaded, but not registered, and Cline's sessions fail while it is there",
  running: "loaded, and then switched off",
};

export function tryLoading(probe: Probe, request: LoadRequest): Promise<Load> {
  return probe
    .ask((remote) => remote.load(request))
    .catch((fault) => ({ stage: "found", failure: { phase: "process", message: messageOf(fault) } }));
}

/** What can be said of an entry from its files alone. */
export function inspect({ syntaxErrors, unresolved }: Imports): Observation[] {
  return [
    ...syntaxErrors.slice(0, 1).map((fault) => warning("has a syntax error", fault, "Correct that line.")),
    ...(unresolved.length > 0 ? [warning("has unresolved imports", listImports(unresolved), INSTALL)] : []),
  ];
}

export function diagnose(load: Load, imports: Imports, budgetMs: number): Observation[] {
  const { failure, registered, loadMs = 0 } = load;
  if (failure) return [diagnoseFailure(load, failure, imports, budgetMs)];
  if (!registered) return [info("found, and skipped: its manifest limits it to other providers or models")];

  const parts = Object.entries(registered).flatMap(([kind, names]) =>
    names.length > 0 ? `${LABELS[kind] ?? kind}: ${some(names)}` : [],
  );
  const time = `${seconds(loadMs)} of ${seconds(budgetMs)} under Node`;
  const strayHooks = registered.hooks.filter((name) => !HOOK_NAMES.some((known) => known === name));
  const oddTools = registered.tools.filter((name) => !/^[\w-]{1,64}$/.test(name));
  return [
    ok([`found, loaded and registered as ${clip(load.name ?? "", 100)}, in ${time}`, ...parts].join("\n")),
    parts.length === 0 &&
      warning(
        "registers nothing",
        "It has no hooks, and its setup made no call to `api`.",
        "Register in setup, and await whatever comes before that.",
      ),
    loadMs > budgetMs / 2 &&
      warning(
        `is slow to load: ${time}`,
        imports.loadsSdk ? "It imports @cline/core as it loads." : "On a busy machine it will run out of time.",
        "Import heavy packages where they are used, and await nothing slow in setup.",
      ),
    ...strayHooks.map((name) =>
      error(
        `its hook ${clip(name, 100)} never runs`,
        `Cline's hooks are ${HOOK_NAMES.join(", ")}.`,
        `Rename it.${didYouMean(name, HOOK_NAMES)}`,
      ),
    ),
    oddTools.length > 0 &&
      warning(
        `has tool names that providers may refuse: ${some(oddTools)}`,
        "The safe names are up to 64 letters, digits, _ and -.",
        "Rename them.",
      ),
    imports.unresolved.length > 0 &&
      warning(
        "has unresolved imports",
        `${listImports(imports.unresolved)} It loaded only because it asks for them later, or because this host lent its own.`,
        INSTALL,
      ),
  ].filter((observation) => observation !== false);
}

function diagnoseFailure(
  { loadMs }: Load,
  { phase, message }: NonNullable<Load["failure"]>,
  imports: Imports,
  budgetMs: number,
): Observation {
  const said = clip(message.replace(/\s*Require stack:.*/s, ""), 1_000);
  const needed = /\b(node:sqlite|bun:\w+|Bun(?= is not defined))/.exec(message)?.[1];
  if (needed)
    return warning(
      `found, but not loaded under Node ${process.version}`,
      `It needs ${needed}, which the \`cline\` CLI has, because that runs plugins under Bun.`,
      needed === "node:sqlite"
        ? "For the SDK and the editor, install Node 22.13 or later."
        : "For the SDK and the editor, use only what Node has too.",
    );
  const missing = /^Cannot find module '([^'.][^']*)'$/.exec(said)?.[1];
  if (missing && imports.syntaxErrors.length === 0 && !imports.unresolved.some(({ name }) => name.startsWith(missing)))
    return error(
      SUMMARIES[phase],
      `${said}. Cline also takes what looks like an import in a comment or a string of a .js file for one.`,
      "Reword that comment or string.",
    );
  const details = [
    ...imports.syntaxErrors.slice(0, 1),
    ...(imports.unresolved.length > 0 ? [listImports(imports.unresolved)] : []),
  ];
  const time = loadMs === undefined ? "" : ` (${seconds(loadMs)} of ${seconds(budgetMs)} under Node)`;
  const fix = FIXES.find(([pattern]) => pattern.test(`${phase}: ${message}`))?.[1] ?? "";
  return error(SUMMARIES[phase] + time, [said, ...details].join("\n"), fix);
}

const listImports = (unresolved: Imports["unresolved"]) =>
  `Not there: ${some([...new Set(unresolved.map(({ name, importer }) => `${name} (in ${basename(importer)})`))])}.`;
