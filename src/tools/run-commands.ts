import { basename } from "node:path";
import { isDenied } from "../catalog/access.ts";
import { commandsToRun } from "../cline/messages/tool-requests.ts";
import type { Child } from "../crew/child/child.ts";
import type { ChildTool } from "../crew/child/runner.ts";
import type { Project } from "../crew/project.ts";
import { hasReadOnlySandbox, isSandboxed, shellOf } from "../crew/sandboxing.ts";
import { fileFinder } from "../guard/listing.ts";
import { whatMayWrite } from "../guard/shell/read-only.ts";
import { accessOf } from "../ledger/spec.ts";
import { shellFor } from "../shell/invocation.ts";
import type { Shell } from "../shell/shell.ts";
import { attempt } from "../system/attempt.ts";
import { messageOf } from "../system/errors.ts";
import { clip } from "../text/clip.ts";
import { environmentIn } from "../worktree/command-environment.ts";

const NAME = "run_commands";
/** As much as Cline's own tool keeps. A request carries less, and the rest can be recalled. */
const MAX_OUTPUT_CHARS = 48_000;

/** One command's result, in the shape of Cline's own tool. */
interface Entry {
  query: string;
  result: string;
  error?: string;
  success: boolean;
}

const inputSchema = {
  type: "object",
  properties: { commands: { type: "array", items: { type: "string" }, description: "Whole command lines." } },
  required: ["commands"],
};

function describe(shell: string, seconds: number): string {
  return [
    `Runs command lines in ${shell}, each in a new shell in your working directory, with no input or terminal.`,
    "The entries of one call run at the same time, so put steps that depend on each other, or a heredoc, in one entry.",
    `A command is killed after ${seconds} seconds, and you get its output so far. Run builds and tests in the foreground.`,
    "Long output is cut in the middle.",
    process.platform !== "win32" &&
      "Start a server with & and send its output to a file. It keeps running between your calls: kill it when you are done.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Takes the place of Cline's tool of this name, which kills a command after 30 s. Nothing where the child may not use it. */
export function runCommandsTool(child: Child, project: Project): ChildTool[] {
  const { env, sandbox } = project;
  const { spec, settings, run } = child;
  const access = accessOf(spec);
  // A remote child's files are on another machine, so only Cline can run its commands.
  if (settings.backend === "remote" || access.tools?.includes(NAME) === false || isDenied(NAME, access)) return [];
  const { cwd, worktree } = spec;
  const timeoutSeconds = spec.commandTimeoutSeconds ?? settings.commandTimeoutSeconds;
  const owners = worktree ? [...child.lineage, worktree.path] : child.lineage;
  const subject = () => ({ runId: run.id, spec: child.spec, settings });

  /** The calls of a child that can change things have been screened whole, before any approval. */
  async function refusalOf(command: string, isConfined: boolean): Promise<string | undefined> {
    if (!access.readOnlyShell) return undefined;
    const call = { name: NAME, input: { commands: [command] }, description: command };
    const judged = { ...access, readOnlyShell: !isConfined };
    return (await child.guard.screen(call, { runId: run.id, cwd, access: judged, worktree })).refusal;
  }

  /** What a read-only shell can show to be harmless runs directly, and the rest in the sandbox if there is one. */
  function shellTo(command: string): Shell {
    if (!access.readOnlyShell) return shellOf(project, subject());
    const isUnproven =
      attempt(() => whatMayWrite(command, fileFinder(worktree?.path ?? project.workspace))) !== undefined;
    return isUnproven && hasReadOnlySandbox(sandbox, settings) ? sandbox.shell(subject(), true) : project.shell;
  }

  async function runOne(command: string, signal: AbortSignal): Promise<Omit<Entry, "query">> {
    const shell = shellTo(command);
    const refusal = await refusalOf(command, shell !== project.shell);
    if (refusal) return { result: "", error: refusal, success: false };
    const options = { cwd, signal, timeoutSeconds, owners, maxOutputChars: MAX_OUTPUT_CHARS };
    const { code, timedOut, output } = await shell.run(command, {
      ...options,
      env: await environmentIn(worktree, isSandboxed(sandbox, subject()) ? sandbox.withoutProviderKeys(env) : env),
    });
    if (code === 0) return { result: output, success: true };
    const ending = code === undefined ? `was ${signal.aborted ? "stopped" : "killed"}` : `exited with code ${code}`;
    const error = `Command ${timedOut ? `timed out after ${timeoutSeconds} s (commandTimeoutSeconds)` : ending}`;
    return { result: output ? `[${error}]\n${output}` : `[${error}]`, error, success: false };
  }

  async function execute(input: unknown): Promise<Entry[]> {
    const { signal } = child;
    const commands = commandsToRun(input);
    signal.throwIfAborted();
    child.background.watch();
    const failed = (error: unknown) => ({ result: "", error: `Command failed: ${messageOf(error)}`, success: false });
    return Promise.all(
      commands.map(async (command) => ({
        query: clip(command, 200),
        ...(await runOne(command, signal).catch(failed)),
      })),
    );
  }

  const description = describe(basename(shellFor(process.platform, env)), timeoutSeconds);
  return [{ name: NAME, description, inputSchema, execute, needsScreening: !access.readOnlyShell }];
}
