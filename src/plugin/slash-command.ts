import { endLeftovers, hasLeftovers } from "../crew/child/background.ts";
import type { Crew } from "../crew/crew.ts";
import { findRun, pickRun } from "../crew/find-run.ts";
import { decide, orderAbort, orderStop } from "../crew/host/orders.ts";
import { orderMessage } from "../crew/host/user-message.ts";
import { shortId } from "../crew/run-id.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { clip } from "../text/clip.ts";
import { counted } from "../text/figures.ts";
import { plain } from "../text/plain.ts";
import { didYouMean } from "../text/suggest.ts";
import { transcriptLinesOf } from "../view/lines.ts";
import { describeEntry, headlineOf } from "../view/story.ts";
import { summaryOf } from "../view/summary.ts";
import { askOf, tableOf } from "../view/table.ts";
import { treeOf } from "../view/tree.ts";

const VERBS = ["show", "stop", "send", "approve", "deny", "context"];
const USAGE = "Usage: /crew, /crew show|stop|approve|deny [id], /crew stop all, /crew send ID TEXT, /crew context";
const SIBLINGS = 20;
/** A plugin is not told how wide the terminal is. */
const WIDTH = 100;
const LAST_STEPS = 6;

/** `/crew`, which only the user can type. */
export function runSlashCommand(input: string, crew: Crew, conversation: string): string {
  const { ledger } = crew;
  const [, typed = "", rest = ""] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(input) ?? [];
  const verb = typed.toLowerCase();
  const runs = crew.list({ conversation });
  const active = runs.filter(({ status }) => isActive(status));
  const named = (name: string, otherwise: readonly Run[]) =>
    name ? findRun(ledger, runs, name) : pickRun(otherwise, undefined, "such run");

  switch (verb) {
    case "":
      return runs.length > 0 ? table(ledger, runs) : "No subagents in this conversation.";
    case "approve":
    case "deny":
      return decide(ledger, verb, rest || undefined, (run) => run.conversation === conversation);
    case "show":
      return details(ledger, named(rest, runs.slice(-1)));
    case "send": {
      const { name, text } = addressed(rest, runs);
      const run = named(name, active);
      orderMessage(ledger, run.id, text);
      return `Sent to ${plain(run.label)}.`;
    }
    case "stop": {
      if (/^(--)?all$/.test(rest)) {
        orderAbort(ledger, conversation, "The user stopped it.");
        const left = runs.filter(hasLeftovers);
        for (const { id } of left) void endLeftovers(ledger, id);
        return `Stopping ${counted(active.length, "run")}${left.length > 0 ? ", and what ended runs left running" : ""}.`;
      }
      const run = named(
        rest,
        active.filter(({ parentId }) => !parentId),
      );
      orderStop(ledger, run.id, "The user stopped it.");
      return isActive(run.status) ? `Stopping ${plain(run.label)}.` : `${plain(run.label)} had already ended.`;
    }
    default:
      return `There is no /crew ${plain(clip(typed, 40))}.${didYouMean(verb, VERBS)}\n${USAGE}`;
  }
}

/** Splits the run's name from the message. A label may have spaces, with or without quotes. */
function addressed(words: string, runs: readonly Run[]): { name: string; text: string } {
  const [label] = runs
    .map((run) => run.label)
    .filter((label) => `${words} `.toLowerCase().startsWith(`${label.toLowerCase()} `))
    .sort((a, b) => b.length - a.length);
  if (label) return { name: label, text: words.slice(label.length).trim() };
  const [, , quoted, bare = "", text = ""] = /^(?:(["'])(.*?)\1|(\S*))\s*(.*)$/s.exec(words) ?? [];
  return { name: quoted ?? bare, text };
}

function table(ledger: Ledger, runs: readonly Run[]): string {
  return tableOf(treeOf(ledger, runs, SIBLINGS), { command: "/crew", width: WIDTH }).join("\n");
}

function details(ledger: Ledger, run: Run): string {
  const summary = summaryOf(ledger, run);
  const { text, notes, filesChanged, worktree } = run.progress;
  const isWorkflow = summary.kind === "workflow";
  const entries = isWorkflow ? [] : transcriptLinesOf(ledger.runs.transcript(run.id), worktree?.path ?? run.workspace);
  const steps = [
    ...entries.slice(0, 1),
    ...entries
      .slice(1)
      .filter(({ kind }) => kind === "call")
      .slice(-LAST_STEPS),
  ];
  const id = shortId(run.id);
  return [
    headlineOf(ledger, run),
    isWorkflow
      ? table(ledger, [run, ...ledger.runs.childrenOf(run.id)])
      : steps.map((entry) => describeEntry(entry, 2)).join("\n"),
    text && describeEntry({ kind: "reply", text }, 30),
    summary.request?.kind === "question" && plain(`It asks: ${summary.request.text}`),
    ...askOf(summary, "/crew"),
    plain(
      [filesChanged.length > 0 && `Changed: ${clip(filesChanged.join(", "), 600)}`, ...notes]
        .filter(Boolean)
        .join("\n"),
    ),
    `In a terminal: crew log ${id}${worktree?.state === "unmerged" ? `, crew diff ${id}, crew merge ${id}` : ""}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
