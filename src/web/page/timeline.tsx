import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ConversationView, Period } from "../../app/board/shapes.ts";
import { timeIn } from "../../app/reading/time.ts";
import { oneLine } from "../../text/clip.ts";
import { dollars, duration, tokenCount } from "../../text/figures.ts";
import { counted, percent, remarkOf, stateOf, statusOf } from "./format.ts";
import { Empty, Mark } from "./parts.tsx";
import { linksOf, type TimelineRow } from "./rows.ts";
import { type Scale, scaleOf } from "./scale.ts";

const ROW_PX = 28;
/** Rows drawn beyond each edge, so that a fast scroll shows no gap. */
const SPARE_ROWS = 8;
const LIST_PX_PER_TICK = 130;

interface Props {
  conversation: ConversationView;
  rows: TimelineRow[];
  chosenId: string;
  awaited: ReadonlySet<string>;
  now: number;
  select(id: string): void;
}

/** Only the rows in view exist, so that a thousand cost what thirty do. */
export function Timeline({ conversation, rows, chosenId, awaited, now, select }: Props) {
  const list = useRef<HTMLDivElement>(null);
  const [{ first, count, mostTicks }, setWindow] = useState({ first: 0, count: 0, mostTicks: 6 });
  const scale = useMemo(() => scaleOf(conversation.runs, now, mostTicks), [conversation, now, mostTicks]);
  const links = useMemo(() => linksOf(conversation), [conversation]);
  const indexOf = useMemo(() => new Map(rows.map(({ id }, index) => [id, index])), [rows]);
  const chosen = indexOf.get(chosenId) ?? -1;
  const [start, end] = [Math.max(0, first - SPARE_ROWS), first + count + SPARE_ROWS];

  function measure() {
    const { scrollTop = 0, clientHeight = 0, clientWidth = 0 } = list.current ?? {};
    const mostTicks = Math.max(2, Math.floor(clientWidth / LIST_PX_PER_TICK));
    setWindow({ first: Math.floor(scrollTop / ROW_PX), count: Math.ceil(clientHeight / ROW_PX), mostTicks });
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(list.current as Element);
    if (document.activeElement === document.body) list.current?.focus({ preventScroll: true });
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!list.current || chosen < 0) return;
    const { scrollTop, clientHeight } = list.current;
    list.current.scrollTop = Math.min(chosen * ROW_PX, Math.max(scrollTop, (chosen + 1) * ROW_PX - clientHeight));
  }, [chosenId]);

  function move(event: KeyboardEvent) {
    const page = Math.max(1, count - 1);
    const all = rows.length;
    const steps = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
    const step = steps[event.key as keyof typeof steps];
    const row = rows[Math.max(0, Math.min(all - 1, chosen + step))];
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    select(row.id);
  }

  return (
    <section class="timeline" aria-label="Timeline">
      <div class="row axis" aria-hidden="true">
        <span class="name">Run</span>
        <span class="track">
          {scale.ticks.map(({ place, label }) => (
            <span key={place} style={{ left: percent(place) }}>
              {label}
            </span>
          ))}
        </span>
        <span class="figure">Time</span>
        <span class="figure tokens">Tokens</span>
        <span class="figure">Cost</span>
      </div>
      <div
        id="runs"
        ref={list}
        role="listbox"
        aria-label="Runs"
        aria-activedescendant={chosen >= start && chosen < end ? `row-${chosenId}` : undefined}
        tabIndex={0}
        onScroll={measure}
        onKeyDown={move}
      >
        {rows.length === 0 && <Empty title="No run matches" />}
        <div class="rows" style={{ height: `${rows.length * ROW_PX}px` }}>
          <div class="row lines" aria-hidden="true">
            <span class="track">
              {scale.ticks.map(({ place, isBreak }) => (
                <i key={place} class={isBreak ? "break" : "tick"} style={{ left: percent(place) }} />
              ))}
              {links.map(({ from, to, at }) => {
                const [a = -1, b = -1] = [indexOf.get(from), indexOf.get(to)];
                const [upper, lower] = [Math.min(a, b), Math.max(a, b)];
                if (upper < 0 || lower < start || upper > end) return null;
                const [top, height] = [`${(upper + 0.5) * ROW_PX}px`, `${(lower - upper) * ROW_PX}px`];
                const style = { left: percent(scale.at(at)), top, height };
                return <i key={`${from}${to}${at}`} class={a < b ? "link down" : "link up"} style={style} />;
              })}
            </span>
          </div>
          {rows.slice(start, end).map((row, offset) => (
            // biome-ignore lint/a11y: the list holds the focus and takes the keys
            <div
              key={row.id}
              id={`row-${row.id}`}
              class={awaited.has(row.id) ? "row awaited" : "row"}
              role="option"
              aria-selected={row.id === chosenId}
              aria-posinset={start + offset + 1}
              aria-setsize={rows.length}
              style={{ top: `${(start + offset) * ROW_PX}px`, height: `${ROW_PX}px` }}
              onClick={() => select(row.id)}
            >
              <Cells {...{ row, scale, now }} />
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}

function Cells({ row, scale, now }: { row: TimelineRow; scale: Scale } & Pick<Props, "now">) {
  const { run, label, depth, waits } = row;
  const bar = (kind: string, title: string, { from, to = now }: Period) => {
    const [left, right] = [scale.at(from), scale.at(to)];
    const style = { left: percent(left), width: percent(Math.max(0, right - left)) };
    return <i class="bar" data-kind={kind} title={`${title}: ${duration(to - from)}`} style={style} />;
  };
  const name = oneLine(label, 200);
  // Of a path that does not fit, the file's name is what tells runs apart.
  const folder = name.slice(0, Math.max(0, name.lastIndexOf("/")));
  return (
    <>
      <span class="name" style={{ paddingLeft: `${depth * 14}px` }} title={label}>
        {run && <Mark status={statusOf(run)} />}
        <span class="label">
          {folder && <span class="folder clipped">{folder}</span>}
          <span class="clipped">{name.slice(folder.length)}</span>
        </span>
        <span class="note">
          <span class="clipped">{run && remarkOf(run)}</span>
        </span>
        {run && <span class="unseen">{stateOf(run)}</span>}
      </span>
      <span class="track" data-status={run && statusOf(run)} data-kind={run?.kind}>
        {run?.spans.map((span) => bar(span.status, span.status, span))}
        {waits.map((wait) => bar("blocked", `waiting on ${counted(wait.runIds.length, "run")}`, wait))}
      </span>
      <span class="figure">{run && run.status !== "queued" && duration(timeIn(run.spans, now))}</span>
      <span class="figure tokens">{run && run.tokens > 0 && tokenCount(run.tokens)}</span>
      <span class="figure" title={run && dollars(run)}>
        {run && run.tokens > 0 && dollars(run).replace("cost unknown", "?").replace("over ", ">")}
      </span>
    </>
  );
}
