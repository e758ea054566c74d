import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { BoardRun, Detail, TranscriptLine } from "../../app/board/shapes.ts";
import { isActive } from "../../ledger/run.ts";
import { Patch } from "./changes.tsx";
import { callNoteOf, secondOf } from "./format.ts";
import { Empty, Fold, LongText } from "./parts.tsx";
import { resultsByCall } from "./rows.ts";

const PAGE = 200;
const NEAR_END_PX = 40;
const DEEDS: Record<string, string> = {
  notify: "Not notified:",
  approve: "You approved",
  deny: "You denied",
  check: "Check",
  run: "Command",
  step: "Step",
  undone: "You undid its changes:",
  redone: "You put its changes back:",
  restarted: "Restarted:",
  fault: "Fault:",
  worker: "On the worker",
  pilot: "The pilot of",
  attempts: "Attempts at",
};

const describeDeed = ({ type, detail }: Detail["deeds"][number]) => `${DEEDS[type] ?? `Worktree ${type}:`} ${detail}`;

export function Transcript({ run, detail }: { run?: BoardRun; detail: Detail }) {
  if (!run) return <Empty title="Cline keeps the parent's transcript">Choose a run to read its own.</Empty>;
  if (run.kind === "workflow") return <WorkflowResult detail={detail} />;
  if (detail.lines.length > 0) return <Story run={run} detail={detail} />;
  return <Empty title={isActive(run.status) ? "It has not begun yet" : "It never began"} />;
}

/** With what the workflow did itself: its commands, its checks and the user's answers at its gates. */
function WorkflowResult({ detail: { result, deeds } }: { detail: Detail }) {
  if (!result && deeds.length === 0) return <Empty title="No result yet">Choose a step to follow its work.</Empty>;
  return (
    <>
      {result && <LongText class="prose" text={result} />}
      {deeds.slice(-PAGE).map((deed, index) => (
        <LongText key={index} class="prose deed" text={describeDeed(deed)} />
      ))}
    </>
  );
}

function Story({ run, detail: { lines, deeds } }: { run: BoardRun; detail: Detail }) {
  const results = useMemo(() => resultsByCall(lines), [lines]);
  const told = useMemo(() => lines.filter(({ kind }) => kind !== "result"), [lines]);
  const [hidden, setHidden] = useState(Math.max(0, told.length - PAGE));
  const list = useRef<HTMLOListElement>(null);
  const isFollowing = useRef(isActive(run.status) || hidden > 0);

  useLayoutEffect(() => {
    const panel = list.current?.parentElement as HTMLElement;
    const note = () => {
      isFollowing.current = panel.scrollHeight - panel.scrollTop - panel.clientHeight < NEAR_END_PX;
    };
    panel.addEventListener("scroll", note);
    return () => panel.removeEventListener("scroll", note);
  }, []);
  useLayoutEffect(() => {
    const panel = list.current?.parentElement;
    if (isFollowing.current) panel?.scrollTo(0, panel.scrollHeight);
  }, [lines, deeds.length, run.activity, run.request?.id]);

  const items = useMemo(() => {
    const lastPrompt = told.findLastIndex(({ kind }) => kind === "prompt");
    const isUnderWay = (index: number) => isActive(run.status) && hidden + index > lastPrompt;
    const said = told.slice(hidden).map((line, index) => ({
      at: line.at ?? 0,
      node: <ShownEntry key={hidden + index} line={line} result={results.get(line)} isUnderWay={isUnderWay(index)} />,
    }));
    for (const [index, deed] of deeds.entries()) {
      const { at } = deed;
      const node = <LongText key={`deed${index}`} class="deed" text={describeDeed(deed)} />;
      const place = said.findLastIndex((item) => item.at <= at) + 1;
      if (place > 0 || hidden === 0) said.splice(place, 0, { at, node });
    }
    return said.map(({ node }) => <li key={node.key}>{node}</li>);
  }, [told, hidden, deeds.length, run.status]);

  return (
    <ol class="story" ref={list}>
      {hidden > 0 && (
        <li>
          <button type="button" onClick={() => setHidden(Math.max(0, hidden - PAGE))}>
            Show earlier ({hidden.toLocaleString()})
          </button>
        </li>
      )}
      {items}
      {run.status === "running" && run.activity && <li class="doing clipped">{run.activity}…</li>}
    </ol>
  );
}

function ShownEntry({
  line: { kind, text, at, tool, subject, edit },
  result,
  isUnderWay,
}: {
  isUnderWay: boolean;
  line: TranscriptLine;
  result?: TranscriptLine;
}) {
  if (kind === "prompt" || kind === "reply") {
    return (
      <div class={kind}>
        <h3>
          {kind === "prompt" ? "Prompt" : "Reply"} {at && <time>{secondOf(at)}</time>}
        </h3>
        <LongText class="prose" text={text} />
      </div>
    );
  }
  const note = kind === "call" ? callNoteOf(result, isUnderWay) : "";
  return (
    <Fold name={tool ?? "thinking"} subject={subject} note={note} isFault={note === "failed"}>
      {edit ? <Patch text={edit} /> : <LongText class="code" text={text} />}
      {result && <LongText class="code result" text={result.text || "(no output)"} />}
    </Fold>
  );
}
