import { useContext, useState } from "preact/hooks";
import type { BoardRun, ConversationView, Detail } from "../../app/board/shapes.ts";
import { timeIn } from "../../app/reading/time.ts";
import { isActive } from "../../ledger/run.ts";
import { oneLine } from "../../text/clip.ts";
import { duration } from "../../text/figures.ts";
import { ChangesPanel } from "./changes.tsx";
import { Composer } from "./composer.tsx";
import { stateOf, statusOf } from "./format.ts";
import { useLoaded } from "./hooks.ts";
import { Notices } from "./notices.tsx";
import { GuardPanel, HandoffsPanel } from "./panels.tsx";
import { Mark, Meters, Pending } from "./parts.tsx";
import { RequestCard } from "./request.tsx";
import type { TimelineRow } from "./rows.ts";
import { useActions } from "./run-actions.ts";
import { RunButton } from "./run-buttons.tsx";
import { type PageData, PageDataContext } from "./source.ts";
import { Transcript } from "./transcript.tsx";

const TABS = ["Transcript", "Changes", "Handoffs", "Guard"] as const;
const NAMED_RUNS = 6;

export type Tab = (typeof TABS)[number];

interface Props {
  row: TimelineRow;
  conversation: ConversationView;
  awaited: TimelineRow[];
  revision: string;
  now: number;
  isLive: boolean;
  tab: Tab;
  setTab(tab: Tab): void;
  select(id: string): void;
}

export function Inspector({ row, conversation, awaited, revision, now, isLive, tab, setTab, select }: Props) {
  const { id, label, run } = row;
  const source = useContext(PageDataContext);
  const { value: detail, error } = useLoaded<Detail>((last) => loadDetail(source, id, last), revision);
  const actions = useActions(run, detail?.deeds.length ?? 0, isLive);
  const [shown, setShown] = useState<string>();
  const resumed = conversation.runs.find((other) => other.id === run?.next?.runId);
  // An undone workflow goes on only once its changes are back.
  const canResume = resumed?.next && !(resumed.kind === "workflow" && resumed.undone);
  const unmerged = conversation.runs.filter(({ parentId, worktree }) => parentId === id && worktree === "unmerged");

  return (
    // Working here also keeps the page from moving on to a newer conversation.
    <aside class="inspector" aria-label="Chosen run" onFocusIn={() => select(id)}>
      <header>
        <div class="title">
          {run && <Mark status={statusOf(run)} />}
          <h2 class="clipped" title={label}>
            {label}
          </h2>
          {run && <span class="state">{stateOf(run)}</span>}
          {run && actions && <RunButton {...{ run, actions, shown }} showChanges={() => setTab("Changes")} />}
        </div>
        <p class="facts">{run ? factsOf(run, now) : `The conversation ${id}`}</p>
        <RunLinks lead="Waited on" runs={awaited} select={select} />
        {run && !isActive(run.status) && <RunLinks lead="Unmerged work in" runs={unmerged} select={select} />}
        {run && <Meters meters={detail?.meters ?? []} />}
      </header>
      {run && <Notices run={run} notes={detail?.notes} actions={canResume ? actions : undefined} />}
      {run?.request && <RequestCard key={run.request.id} request={run.request} actions={actions} />}
      <div class="tabs" role="tablist" onKeyDown={moveAmongTabs}>
        {TABS.map((name, index) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === tab}
            aria-keyshortcuts={String(index + 1)}
            tabIndex={name === tab ? 0 : -1}
            onClick={() => setTab(name)}
          >
            {name === "Transcript" && run?.kind === "workflow" ? "Result" : name}
            {name === "Guard" && Boolean(detail?.decisions.length) && (
              <span class="count">{detail?.decisions.length}</span>
            )}
          </button>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled by keyboard */}
      <div key={tab} class="panel" role="tabpanel" aria-label={tab} tabIndex={0}>
        {(!detail || (error && isLive)) && <Pending error={error} />}
        {detail && tab === "Transcript" && <Transcript run={run} detail={detail} />}
        {detail && tab === "Changes" && (
          <ChangesPanel {...{ run, detail, isLive }} hasUnmergedBelow={unmerged.length > 0} onShown={setShown} />
        )}
        {detail && tab === "Handoffs" && (
          <HandoffsPanel conversation={conversation.id} detail={detail} revision={revision} />
        )}
        {detail && tab === "Guard" && <GuardPanel detail={detail} />}
      </div>
      {run && <Composer run={run} sent={detail?.sent} actions={actions} />}
    </aside>
  );
}

function factsOf({ id, preset, model, spans, status, detached, pid, worker }: BoardRun, now: number): string {
  const process = pid ? `detached, process ${pid}` : "detached";
  const time = status !== "queued" && duration(timeIn(spans, now));
  return [time, preset, model, worker && `on ${worker}`, id, detached && process].filter(Boolean).join(" · ");
}

function RunLinks({
  lead,
  runs,
  select,
}: { lead: string; runs: { id: string; label: string }[] } & Pick<Props, "select">) {
  if (runs.length === 0) return null;
  return (
    <p class="facts">
      {lead}
      {runs.slice(0, NAMED_RUNS).map(({ id, label }) => (
        <button key={id} type="button" class="tag" onClick={() => select(id)}>
          {oneLine(label, 30)}
        </button>
      ))}
      {runs.length > NAMED_RUNS && ` and ${runs.length - NAMED_RUNS} more`}
    </p>
  );
}

/** Fetches only the messages that are new. */
async function loadDetail(source: PageData, id: string, last?: Detail): Promise<Detail | undefined> {
  const next = await source.get<Detail>(`runs/${id}`, { skip: String(last?.messages ?? 0) });
  if (!next || !last) return next;
  return { ...next, lines: next.lines.length > 0 ? [...last.lines, ...next.lines] : last.lines };
}

function moveAmongTabs({ key, target }: KeyboardEvent): void {
  const { nextElementSibling, previousElementSibling } = target as Element;
  const other = key === "ArrowRight" ? nextElementSibling : key === "ArrowLeft" && previousElementSibling;
  if (!(other instanceof HTMLElement)) return;
  other.focus();
  other.click();
}
