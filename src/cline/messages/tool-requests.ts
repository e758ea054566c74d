import { Malformed, type ToolRequest, Unreadable } from "../../guard/action.ts";
import { quoted } from "../../guard/shell/shell.ts";
import { wildcard } from "../../guard/wildcard.ts";
import { parseJson } from "../../system/attempt.ts";
import { patchRequests } from "./patch.ts";
import { type GuardedTool, isGuardedTool } from "./tool-names.ts";

const MAX_REQUESTS = 1_000;
const PATH_KEYS = ["path", "absolutePath", "file_path", "filePath", "files", "paths", "file_paths"];
const OPENS_HEREDOC = /(?<!<)<<-?\s*["']?((?<=")[^"]+(?=")|(?<=')[^']+(?=')|(?<!["'])[\w./-]+)/;
/** Cline's search passes over a hidden file unless its extension is one of source or settings. */
const UNSEARCHED = /^\.(?!.*\.(json|ya?ml|toml|txt|env)$)/;

type Fields = Record<string, unknown>;

const isRecord = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const textIn = (input: unknown, ...keys: string[]) =>
  keys.map((key) => (isRecord(input) ? input[key] : undefined)).find((value) => typeof value === "string");

/** The strings under any of `keys`, however they are nested in lists. Cline picks one shape; all are judged. */
function stringsUnder(input: unknown, keys: readonly string[]): string[] {
  if (typeof input === "string") return [input];
  if (Array.isArray(input)) return input.flatMap((item) => stringsUnder(item, keys));
  return isRecord(input) ? keys.flatMap((key) => stringsUnder(input[key], keys)) : [];
}

/** A program and its arguments as a line for the platform's shell. */
function lineOf(argv: readonly string[], platform: NodeJS.Platform): string {
  if (platform !== "win32") return argv.map(quoted).join(" ");
  const words = argv.map((word) => (/^-*[\w/]+$/.test(word) ? word : `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`));
  return `${words[0] === argv[0] ? "" : "& "}${words.join(" ")}`;
}

/** The command lines that each reading of the input gives, in the order in which Cline prefers them. */
function readingsOf(input: unknown): string[][] {
  if (typeof input === "string") return [[input]];
  if (Array.isArray(input)) return [rejoined(input).flatMap(commandsIn)];
  if (!isRecord(input)) return [];
  const { commands, command, cmd, args } = input;
  const argv = typeof command === "string" && Array.isArray(args) ? [command, ...args.map(String)] : [];
  // With no arguments the command may be a whole line for the shell.
  const own = argv.length > 1 ? [lineOf(argv, process.platform)] : commandsIn(command);
  return [commandsIn(commands), own, commandsIn(cmd)];
}

const commandsIn = (input: unknown): string[] => readingsOf(input).flat();

/** The list that a string spells in JSON. Any other value is left as it is. */
function decoded(value: unknown): unknown {
  // A command line may begin with a bracket.
  return typeof value === "string" && /^\s*\[/.test(value) ? (parseJson(value) ?? value) : value;
}

/** The input as the model meant it, where it sent a list as JSON text, or arguments as the rest of a line. */
export function asMeant(input: unknown): unknown {
  if (Array.isArray(input)) return input.map(asMeant);
  if (!isRecord(input)) return input;
  // Cline would run `cmd` without its arguments.
  if (input.cmd && input.args && !input.command) return asMeant({ ...input, command: input.cmd, cmd: undefined });
  const [commands, args] = [asMeant(decoded(input.commands)), decoded(input.args)];
  const { command } = input;
  const isRestOfLine = typeof command === "string" && (typeof args === "string" || typeof args === "number");
  return { ...input, commands, ...(isRestOfLine ? { command: `${command} ${args}`, args: undefined } : { args }) };
}

/** What our own `run_commands` runs. The guard judges these very lines, along with any other reading of the input. */
export function commandsToRun(input: unknown): string[] {
  const commands = readingsOf(asMeant(input))
    .map((lines) => lines.filter((line) => line.trim()))
    .find((lines) => lines.length > 0);
  if (!commands) throw new Error('run_commands needs at least one command, as in {"commands": ["ls"]}.');
  return commands;
}

/** Cline puts a heredoc that is split over neighbouring entries back together, after the hooks have seen it. */
function rejoined(entries: readonly unknown[]): unknown[] {
  if (entries.length > MAX_REQUESTS) throw new Unreadable(`it has more than ${MAX_REQUESTS} commands`);
  const whole: unknown[] = [];
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at];
    const marker = typeof entry === "string" ? OPENS_HEREDOC.exec(entry)?.[1] : undefined;
    const end = marker
      ? entries.findIndex((line, index) => index > at && (typeof line !== "string" || line.trim() === marker))
      : -1;
    const isSplit = typeof entries[end] === "string";
    whole.push(isSplit ? entries.slice(at, end + 1).join("\n") : entry);
    if (isSplit) at = end;
  }
  return whole;
}

function edit(input: unknown, isWhole: boolean): ToolRequest[] {
  const content = textIn(input, "new_text", "content", "diff");
  const replaces = textIn(input, "old_text");
  const paths = isRecord(input) ? stringsUnder(input, PATH_KEYS) : [];
  return paths.map((path) => ({ kind: "write", path, how: isWhole ? "replace" : "edit", content, replaces }));
}

/** Cline's own tool may take the input as it stands, so that reading is judged too. */
function run(input: unknown): ToolRequest[] {
  const meant = commandsIn(asMeant(input));
  const judged = new Set(meant);
  const literal = commandsIn(input).filter((command) => !judged.has(command));
  return [...meant, ...literal].map((command) => ({ kind: "run", command }));
}

const read = (input: unknown) => stringsUnder(input, PATH_KEYS).map((path): ToolRequest => ({ kind: "read", path }));
const fetch = (input: unknown) =>
  stringsUnder(input, ["url", "requests"]).map((url): ToolRequest => ({ kind: "fetch", url }));

const READERS: Record<GuardedTool, (input: unknown) => ToolRequest[]> = {
  run_commands: run,
  execute_command: run,
  bash: run,
  read_files: read,
  read_file: read,
  fetch_web_content: fetch,
  web_fetch: fetch,
  editor: (input) => edit(input, !(isRecord(input) && (input.old_text || input.insert_line != null))),
  write_to_file: (input) => edit(input, true),
  new_rule: (input) => edit(input, true),
  replace_in_file: (input) => edit(input, false),
  apply_patch: (input) => stringsUnder(input, ["input", "patch"]).flatMap(patchRequests),
  search_codebase(input) {
    const patterns = stringsUnder(input, ["queries"]);
    const search = { patterns, skips: (name: string) => UNSEARCHED.test(name), skipsIgnored: false };
    return patterns.length > 0 ? [{ kind: "read", path: ".", search }] : [];
  },
  search_files(input) {
    const [regex, glob] = [textIn(input, "regex"), textIn(input, "file_pattern")?.replace(/^.*\//, "")];
    const isIncluded = wildcard(glob && !/[{!]/.test(glob) ? glob : "*");
    // It always passes ripgrep a glob, and a glob brings in hidden and ignored files.
    const search = { patterns: [regex ?? ""], skips: (name: string) => !isIncluded(name), skipsIgnored: false };
    return regex === undefined ? [] : [{ kind: "read", path: textIn(input, "path") || ".", search }];
  },
};

/** What a call asks for. Nothing for a tool that the guard does not know. Throws where a known one's input is unreadable. */
export function requestsOf(tool: string, input: unknown): ToolRequest[] {
  if (!isGuardedTool(tool)) return [];
  const requests = READERS[tool](input);
  const shape = tool === "run_commands" ? 'a list of lines, as in {"commands": ["ls"]}' : "what its schema asks for";
  if (requests.length === 0) throw new Malformed(`the input of ${tool} is in no shape that it takes. Send ${shape}`);
  if (requests.length > MAX_REQUESTS) throw new Unreadable(`it has more than ${MAX_REQUESTS} targets`);
  return requests;
}
