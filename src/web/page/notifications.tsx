import { useEffect, useRef, useState } from "preact/hooks";
import type { Board } from "../../app/board/shapes.ts";
import { userEndingOfRun } from "../../workflow/run/user-endings.ts";
import { subjectOf } from "./format.ts";

interface Props {
  board?: Board;
  choose(choice: { conversation: string; runId: string }): void;
}

function newsIn({ approvals, questions, endings }: Board) {
  return [
    ...[...approvals, ...questions].map(({ label, request, ...choice }) => ({
      tag: request.id,
      title: `${label} ${request.kind === "approval" ? "needs your approval" : "asks a question"}`,
      body: subjectOf(request),
      choice,
    })),
    ...endings.map(({ eventId, label, status, reason, ...choice }) => ({
      tag: `end-${eventId}`,
      title: `${label}: ${userEndingOfRun(status, reason) ?? status}`,
      body: "Click to see the result.",
      choice,
    })),
  ];
}

/** Turns on the browser's notifications, for each request that waits for the user and for the end of each top-level run. */
export function NotifyButton({ board, choose }: Props) {
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  const [isMuted, setMuted] = useState(false);
  const isOn = permission === "granted" && !isMuted;
  const known = useRef<Set<string> | undefined>(undefined);
  useEffect(() => {
    if (!board) return;
    const news = newsIn(board);
    const fresh = news.filter(({ tag }) => known.current && !known.current.has(tag));
    known.current = new Set(news.map(({ tag }) => tag));
    for (const { title, body, tag, choice } of isOn ? fresh : [])
      new Notification(title, { body, tag }).addEventListener("click", () => {
        focus();
        choose(choice);
      });
  }, [board]);

  async function toggle() {
    setMuted(isOn);
    if (!isOn) setPermission(await Notification.requestPermission());
  }
  if (!permission) return null;
  const title = permission === "denied" ? "Your browser blocks notifications from this page." : undefined;
  return (
    <button type="button" class="quiet" title={title} onClick={toggle}>
      {isOn ? "Stop notifying" : "Notify me"}
    </button>
  );
}
