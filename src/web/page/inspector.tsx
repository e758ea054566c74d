import { useContext } from "preact/hooks";
import type { ConversationView, Detail } from "../../app/board/shapes.ts";
import { oneLine } from "../../text/clip.ts";
import { describeVerification } from "../../verify/verification.ts";
import { ChangesPanel } from "./changes.tsx";
import { Composer, Question, RunButtons, useActions } from "./controls.tsx";
import { elapsedOf, stateOf } from "./format.ts";
import { useLoaded } from "./hooks.ts";
import { GuardPanel, HandoffsPanel } from "./panels.tsx";
import { Mark, Meters, Pending } from "./parts.tsx";
import type { TimelineRow } from "./rows.ts";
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
  sinceBoard: number;
  isLive: boolean;
  tab: Tab;
  setTab(tab: Tab): void;
  select(id: string): void;
}

export function Inspector({ row, conversation, awaited, revision, sinceBoard, isLive, tab, setTab, select }: Props) {
  const { id, label, run } = row;
  const source = useContext(PageDataContext);
  const { value: detail, error } = useLoaded<Detail>((last) => loadDetail(source, id, last), revision);
  const actions = useActions(id, isLive);
  const meters = detail?.meters.map((it) =>
    run && it.unit === "time" ? { ...it, used: elapsedOf(run, sinceBoard) } : it,
  );

  return (
    // Working here also keeps the page from moving on to a newer conversation.
    <aside class="inspector" aria-label="Chosen run" onFocusIn={() => select(id)}>
      <header>
        <div class="title">
          {run && <Mark status={run.status} />}
          <h2 class="clipped" title={label}>
            {label}
          </h2>
          {run && <span class="state">{stateOf(run)}</span>}
          {run && actions && <RunButtons run={run} actions={actions} />}
        </div>
        <p class="facts">{run ? `${run.preset} · ${run.model} · ${id}` : `The conversation ${id}`}</p>
        {awaited.length > 0 && (
          <p class="facts">
            Waited on
            {awaited.slice(0, NAMED_RUNS).map((other) => (
              <button key={other.id} type="button" class="tag" onClick={() => select(other.id)}>
                {oneLine(other.label, 30)}
              </button>
            ))}
            {awaited.length > NAMED_RUNS && ` and ${awaited.length - NAMED_RUNS} more`}
          </p>
        )}
        {run && <Meters meters={meters ?? []} />}
      </header>
      {/* The key makes each new call start at its top. */}
      <div key={run?.request?.id} class="notices">
        {run?.verification && (
          <p class={run.verification.verdict === "verified" ? "notice" : "notice problem"}>
            {describeVerification(run.verification)}
          </p>
        )}
        {run?.reason && <p class="notice problem">{run.reason}</p>}
        {detail?.notes.map((note) => (
          <p key={note} class="notice">
            {note}
          </p>
        ))}
        {run?.request && <Question request={run.request} actions={actions} />}
      </div>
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
        {detail && tab === "Changes" && <ChangesPanel run={run} detail={detail} />}
        {detail && tab === "Handoffs" && (
          <HandoffsPanel conversation={conversation.id} detail={detail} revision={revision} />
        )}
        {detail && tab === "Guard" && <GuardPanel detail={detail} />}
      </div>
      {run && actions && <Composer run={run} actions={actions} />}
    </aside>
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
