import type { BoardRun } from "../../app/board/shapes.ts";

const DAY_AND_TIME = new Intl.DateTimeFormat([], {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
const MINUTE = new Intl.DateTimeFormat([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const SECOND = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });

export const dayAndTime = DAY_AND_TIME.format;
export const minuteOf = MINUTE.format;
export const secondOf = SECOND.format;

export const percent = (share: number) => `${(share * 100).toFixed(3)}%`;

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function stateOf({ status, request }: BoardRun): string {
  if (request) return request.kind === "approval" ? "needs approval" : "asks a question";
  return status.replace("_", " ");
}

/** `sinceBoard` is the time that has passed since the run was read. */
export function elapsedOf({ status, elapsedMs }: BoardRun, sinceBoard: number): number {
  return elapsedMs + (status === "running" || status === "waiting" ? sinceBoard : 0);
}
