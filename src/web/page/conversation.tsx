import { useMemo, useState } from "preact/hooks";
import type { Board, BoardRun, ConversationView } from "../../app/board/shapes.ts";
import { isActive } from "../../ledger/run.ts";
import { remarkOf } from "./format.ts";
import { Graph } from "./graph.tsx";
import { useClock } from "./hooks.ts";
import { Inspector, type Tab } from "./inspector.tsx";
import { Meters } from "./parts.tsx";
import { useRemembered } from "./remembered.ts";
import { awaitedBy, rowsOf, type TimelineRow } from "./rows.ts";
import { Timeline } from "./timeline.tsx";

const VIEWS = {
  Active: ({ status }: BoardRun) => isActive(status),
  Unfinished: ({ status }: BoardRun) => !isActive(status) && status !== "completed",
  Unmerged: ({ status, worktree }: BoardRun) => !isActive(status) && worktree === "unmerged",
};
type View = keyof typeof VIEWS;

interface Props {
  board: Board;
  conversation: ConversationView;
  /** Whether the clock runs and the user can act. */
  isLive: boolean;
  runId?: string;
  select(runId: string): void;
}

export function ConversationPane({ board, conversation, isLive, runId, select }: Props) {
  const [opening] = useState(() => conversation.runs.find(({ request }) => request) ?? conversation.runs[0]);
  const [query, setQuery] = useState("");
  const [view, setView] = useState<View>();
  const [tab, setTab] = useRemembered<Tab>("tab", "Transcript");
  const now = useClock(board.now, isLive && conversation.runs.some(VIEWS.Active));
  const rows = useMemo(() => rowsOf(conversation), [conversation]);
  const shown = useMemo(() => rows.filter((row) => matches(row, query, view)), [rows, query, view]);
  const chosen = (rows.find(({ id }) => id === runId) ??
    rows.find(({ id }) => id === opening?.id) ??
    rows[0]) as TimelineRow;
  const awaited = useMemo(() => awaitedBy(chosen, conversation), [chosen, conversation]);
  const flow =
    conversation.flows.find((it) => it.runId === chosen.id || it.runId === chosen.run?.parentId) ??
    conversation.flows.at(-1);

  return (
    <main>
      <div class="overview">
        <div class="band">
          {flow && <Graph flow={flow} runs={conversation.runs} chosen={chosen.run} select={select} />}
          <section class="spending" aria-label="Spending">
            <h2>Spending</h2>
            <Meters meters={conversation.meters} />
            {conversation.problem && <p class="problem">The limits are unknown. {conversation.problem}</p>}
          </section>
        </div>
        <div class="toolbar">
          <input
            type="search"
            placeholder="Filter runs"
            aria-label="Filter runs"
            aria-keyshortcuts="/"
            value={query}
            onInput={({ currentTarget }) => setQuery(currentTarget.value)}
            onKeyDown={({ key }) => {
              if (key !== "Enter" || !shown[0]) return;
              select(shown[0].id);
              document.getElementById("runs")?.focus();
            }}
          />
          {([undefined, ...Object.keys(VIEWS)] as (View | undefined)[]).map((name) => {
            const { length } = name ? conversation.runs.filter(VIEWS[name]) : conversation.runs;
            return (
              (length > 0 || name === view) && (
                <button
                  key={name}
                  type="button"
                  class="quiet"
                  aria-pressed={name === view}
                  onClick={() => setView(name)}
                >
                  {name ?? "All"} <span class="count">{length.toLocaleString()}</span>
                </button>
              )
            );
          })}
        </div>
        <Timeline
          conversation={conversation}
          rows={shown}
          chosenId={chosen.id}
          awaited={awaited}
          select={select}
          now={now}
        />
        <Legend />
      </div>
      <Inspector
        key={chosen.id}
        row={chosen}
        awaited={rows.filter(({ id }) => awaited.has(id))}
        {...{ conversation, isLive, now, tab, setTab, select }}
        revision={board.revision}
      />
    </main>
  );
}

function matches({ id, label, run }: TimelineRow, query: string, view?: View): boolean {
  if (view && !(run && VIEWS[view](run))) return false;
  const text = [id, label, run?.step, run?.preset, run?.status, run && remarkOf(run)].join(" ").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function Legend() {
  const kinds = { running: "working", queued: "queued", blocked: "waiting on runs", waiting: "waiting for an answer" };
  const keys = { "↑↓": "runs", "/": "filter", "1–4": "tabs" };
  return (
    <footer class="legend">
      {Object.entries(kinds).map(([kind, name]) => (
        <span key={kind}>
          <i class="bar" data-kind={kind} /> {name}
        </span>
      ))}
      <span class="keys">
        {Object.entries(keys).map(([key, name]) => (
          <span key={key}>
            <kbd>{key}</kbd> {name}
          </span>
        ))}
      </span>
    </footer>
  );
}
