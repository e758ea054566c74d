import type { RunControl } from "../app/run-control.ts";
import { hasLeftovers } from "../crew/child/background.ts";
import { describePublications } from "../crew/delivery/publications.ts";
import { pickRun } from "../crew/find-run.ts";
import { shortId } from "../crew/run-id.ts";
import { isActive, type Run } from "../ledger/run.ts";
import { clip } from "../text/clip.ts";
import { counted } from "../text/figures.ts";
import { plain } from "../text/plain.ts";
import { didYouMean } from "../text/suggest.ts";
import { nextCommands } from "../view/changes.ts";
import { describeSent } from "../view/outcomes.ts";
import { describeEntry, headlineOf } from "../view/run-log.ts";
import { askOf, tableOf } from "../view/table.ts";

const VERBS = ["show", "stop", "send", "approve", "deny", "context"];
const USAGE = "Usage: /crew, /crew show|stop|approve|deny [id], /crew stop all, /crew send ID TEXT, /crew context";
const SIBLINGS = 20;
/** A plugin is not told how wide the terminal is. */
const WIDTH = 100;
const LAST_STEPS = 6;

/** `/crew`, which only the user can type. */
export async function runSlashCommand(input: string, control: RunControl): Promise<string> {
  const [, typed = "", rest = ""] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(input) ?? [];
  const verb = typed.toLowerCase();
  const runs = control.here();
  const active = runs.filter(({ status }) => isActive(status));
  const named = (name: string, otherwise: readonly Run[]) =>
    name ? control.find(name) : pickRun(otherwise, undefined, "such run");

  switch (verb) {
    case "":
      return runs.length > 0 ? table(control, runs) : "No subagents in this conversation.";
    case "approve":
    case "deny":
      return control.decide(verb, rest || undefined);
    case "show":
      return details(control, named(rest, runs.slice(-1)));
    case "send": {
      const { name, text } = addressed(rest, runs);
      return describeSent(await control.send(named(name, active).id, text));
    }
    case "stop": {
      if (/^(--)?all$/.test(rest)) {
        const isAnyLeft = control.stopAll().some(hasLeftovers);
        return `Stopping ${counted(active.length, "run")}${isAnyLeft ? ", and what ended runs left running" : ""}.`;
      }
      const run = named(
        rest,
        active.filter(({ parentId }) => !parentId),
      );
      control.stop([run.id]);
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

function table(control: RunControl, runs: readonly Run[]): string {
  return tableOf(control.tree(runs, SIBLINGS), { command: "/crew", width: WIDTH }).join("\n");
}

function details(control: RunControl, run: Run): string {
  const summary = control.summary(run);
  const { text, notes, filesChanged } = run.progress;
  const isWorkflow = summary.kind === "workflow";
  const entries = isWorkflow ? [] : control.transcript(run).lines;
  const steps = [
    ...entries.slice(0, 1),
    ...entries
      .slice(1)
      .filter(({ kind }) => kind === "call")
      .slice(-LAST_STEPS),
  ];
  const id = shortId(run.id);
  return [
    headlineOf(summary),
    isWorkflow ? table(control, control.family(run.id)) : steps.map((entry) => describeEntry(entry, 2)).join("\n"),
    text && describeEntry({ kind: "reply", text }, 30),
    summary.request?.kind === "question" && plain(`It asks: ${summary.request.text}`),
    ...askOf(summary, "/crew"),
    plain(
      [
        filesChanged.length > 0 && `Changed: ${clip(filesChanged.join(", "), 600)}`,
        describePublications(run.progress.publications),
        ...notes,
      ]
        .filter(Boolean)
        .join("\n"),
    ),
    `In a terminal: ${[`crew log ${id}`, ...nextCommands({ ...run, id }, []).map(({ command }) => command)].join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
