import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Paths } from "../../cline/files/paths.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { counted } from "../../text/figures.ts";
import type { Subject } from "../../web/report.ts";
import { onlyTheUserCan } from "../only-user.ts";
import { say } from "../terminal.ts";
import { currentWorkspace } from "../workspace.ts";

const UI_EXAMPLES = `
Examples:
  crew ui
  crew ui --all --port 4747

The link that it prints can approve commands. Keep it to yourself.`;

const REPORT_EXAMPLES = `
Examples:
  crew report --out crew.html
  crew report review --out artifacts/review.html`;

/** The commands of the browser view. Their code loads when one is used. */
export function addWebCommands(program: Command, paths: Paths): void {
  program
    .command("ui")
    .description("serve a live page from which to watch, stop, message, approve and merge")
    .option("--port <number>", "default: any free one", parsePort)
    .option("--all", "show every workspace")
    .addHelpText("after", UI_EXAMPLES)
    .action((options) => uiCommand(paths, options));

  program
    .command("report")
    .description("write that page as one read-only HTML file, with secrets redacted")
    .argument("[id]", "a run's id, the start of it, or its label; default: the latest conversation or workflow here")
    .option("-o, --out <file>", "where to write it", parseHtmlFile, "crew-report.html")
    .addHelpText("after", REPORT_EXAMPLES)
    .action((id, { out }) => reportCommand(paths, id, resolve(out)));
}

async function uiCommand(paths: Paths, { port = 0, all }: { port?: number; all?: boolean }): Promise<void> {
  onlyTheUserCan("open the crew's page, which can approve calls");
  const [{ withLedger }, { servePage }] = await Promise.all([
    import("../with-ledger.ts"),
    import("../../web/server.ts"),
  ]);
  await withLedger(paths, async (ledger) => {
    const workspace = all ? undefined : currentWorkspace();
    const server = await servePage({ ledger, paths, env: process.env, workspace }, port);
    const ended = new Promise((end) => process.once("SIGINT", end).once("SIGTERM", end));
    // No browser is started, because its arguments would show the token to every process.
    say(server.link);
    console.error("Open this link in a browser. It can approve commands, so keep it to yourself. Ctrl-C ends it.");
    await ended;
    await server.close();
  });
}

async function reportCommand(paths: Paths, name: string | undefined, file: string): Promise<void> {
  const [{ withLedger }, { writeReport }] = await Promise.all([
    import("../with-ledger.ts"),
    import("../../web/report.ts"),
  ]);
  await withLedger(paths, async (ledger) => {
    const { workspace, ...subject } = await subjectNamed(ledger, name);
    const runs = await writeReport({ ledger, paths, env: process.env, workspace }, subject, file);
    say(`Wrote ${counted(runs, "run")} to ${file}`);
  });
}

/** A conversation's id names all of its runs. */
async function subjectNamed(ledger: Ledger, name?: string): Promise<Subject & { workspace: string }> {
  const here = currentWorkspace();
  const conversation = name ?? ledger.history.conversations(1, here)[0]?.id;
  if (conversation === undefined) throw new Error("Nothing has run here yet, so there is nothing to report.");
  const [first] = ledger.runs.inConversation(conversation);
  if (first) return { conversation, workspace: first.workspace };
  const { findRun } = await import("../../crew/find-run.ts");
  const run = findRun(ledger, ledger.runs.inWorkspace(here), name ?? "");
  return { conversation: run.conversation, runId: run.id, workspace: run.workspace };
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a port up to 65535.");
  return Number(text);
}

/** The file is replaced, so a slip must not be able to name source code or settings. */
function parseHtmlFile(text: string): string {
  if (!/\.html?$/i.test(text)) throw new InvalidArgumentError("Give a file name that ends in .html.");
  return text;
}
