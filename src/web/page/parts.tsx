import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Meter } from "../../app/board/shapes.ts";
import type { Status } from "../../ledger/run.ts";
import { dollars, duration, tokenCount } from "../../text/figures.ts";
import { percent } from "./format.ts";
import type { Loaded } from "./hooks.ts";

const FIRST_CHARS = 20_000;
const NEAR_LIMIT = 0.8;

/** Each status has a shape as well as a colour. */
const MARKS: Record<Status, string> = {
  queued: "",
  running: "M7 7h.01",
  waiting: "M5.6 5v4M8.4 5v4",
  completed: "M4.7 7.2l1.6 1.6 3-3.4",
  failed: "M5.2 5.2l3.6 3.6M8.8 5.2 5.2 8.8",
  stopped: "M5.7 5.7h2.6v2.6H5.7z",
  limit_reached: "M7 4.3v3M7 9.6h.01",
  interrupted: "M4.7 7h4.6",
};

export function Mark({ status }: { status: Status }) {
  return (
    <svg class="mark" data-status={status} width="14" height="14" viewBox="0 0 14 14" aria-hidden="true">
      <circle cx="7" cy="7" r="6" />
      <path d={MARKS[status]} />
    </svg>
  );
}

export function Empty({
  title,
  isFault,
  children,
}: {
  title: string;
  isFault?: boolean;
  children?: ComponentChildren;
}) {
  return (
    <div class={isFault ? "empty fault" : "empty"} role={isFault ? "alert" : undefined}>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

/** What stands in for a value that has not come. */
export function Pending({ error }: Pick<Loaded<unknown>, "error">) {
  if (!error) return <p class="loading">Loading…</p>;
  return (
    <Empty title="This cannot be shown" isFault>
      {error}
    </Empty>
  );
}

export function LongText({ text, class: className }: { text: string; class: string }) {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > FIRST_CHARS;
  return (
    <div class={className}>
      {withTables(isCut ? `${text.slice(0, FIRST_CHARS).toWellFormed()}…\n` : text)}
      {isCut && (
        <button type="button" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </button>
      )}
    </div>
  );
}

/** The columns of a Markdown table line up only in a fixed-width font, and unwrapped. */
function withTables(text: string) {
  return text.split(/^(\|.*\|\n\|[-:| ]+\|\n(?:\|.*\|(?:\n|$))+)/m).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled by keyboard
      <pre key={index} class="table" tabIndex={0}>
        {part}
      </pre>
    ),
  );
}

interface FoldProps {
  name: string;
  subject?: string;
  note?: string;
  isFault?: boolean;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** What is inside is not drawn, nor fetched, until it is opened. */
export function Fold({ name, subject, note, isFault, startsOpen = false, children }: FoldProps) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <b class="clipped">{name}</b>
        <span class="subject clipped">{subject}</span>
        <span class={isFault ? "problem" : undefined}>{note}</span>
      </summary>
      {isOpen && <div class="boxed">{children}</div>}
    </details>
  );
}

const FIGURES: Record<Meter["unit"], (amount: number, unpriced?: boolean) => string> = {
  cost: (cost, unpriced = false) => dollars({ cost, unpriced }).replace("cost ", ""),
  tokens: tokenCount,
  time: duration,
  requests: String,
  subagents: (count) => count.toLocaleString(),
};

export function Meters({ meters }: { meters: Meter[] }) {
  return (
    <dl class="meters">
      {meters.map(({ unit, used, limit, unpriced }) => {
        const share = limit ? Math.min(1, used / limit) : 0;
        return (
          <div key={unit} data-level={share === 1 ? "spent" : share >= NEAR_LIMIT ? "near" : undefined}>
            <dt>{unit === "time" ? "time limit" : unit}</dt>
            <dd>
              <b>{FIGURES[unit](used, unpriced)}</b>
              {limit && ` of ${FIGURES[unit](limit).replace(/\.0+(?=\D*$)| 0[ms]$/, "")}`}
              <span class="gauge">
                <i style={{ width: percent(share) }} />
              </span>
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
