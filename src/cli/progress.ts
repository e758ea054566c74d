import { styleText } from "node:util";
import type { News } from "../app/reading/run-reader.ts";
import type { RunControl } from "../app/run-control.ts";
import { attempt } from "../system/attempt.ts";
import { duration } from "../text/figures.ts";
import { describeEvent, hasTable } from "../view/run-log.ts";
import { ApprovalPrompt } from "./approval-prompt.ts";
import { openBell } from "./bell.ts";
import { canReadKeys } from "./keys.ts";
import { canRedraw, fittedTable, openFrame } from "./redraw.ts";
import { warn } from "./terminal.ts";

const TICK_MS = 250;

/**
 * Shows on standard error how a run goes, until `close`. On a terminal it also asks for the run's approvals, and between
 * them shows `hint`, which says what the keys do.
 */
export function openProgress(runs: RunControl, runId: string, news: () => News[], hint: () => string) {
  const { stderr } = process;
  const frame = canRedraw(stderr) ? openFrame(stderr) : undefined;
  const ring = openBell(stderr);
  const startedAt = Date.now();
  const print = (text: string) => (frame ? frame.persist(text) : warn(text));
  let prompt = canReadKeys() ? new ApprovalPrompt(runs, { print, redraw: show }) : undefined;
  let loggedLine: string | undefined;

  function show(): void {
    const family = stderr.isTTY ? runs.family(runId) : [];
    ring(family);
    log();
    prompt?.update(family);
    const line = prompt?.line;
    const footer = line ?? (prompt && styleText("dim", hint(), { stream: stderr }));
    if (frame) frame([...fittedTable(runs, family, stderr, !prompt), ...(footer ? ["", footer] : [])].join("\n"));
    // A terminal that cannot redraw is still shown what is being typed.
    else if (line !== loggedLine) stderr.write(line ? `\r${line} \b` : "\n");
    loggedLine = line;
  }

  function log(): void {
    for (const event of news()) {
      const isAsked = prompt && event.request?.kind === "approval";
      // The live table tells all else, but has no room for another table.
      const isTold = isAsked || (frame && !hasTable(event));
      const line = !isTold && runs.isUnder(event.runId, runId) && describeEvent(event);
      if (line) print(`[${duration(Date.now() - startedAt)}] ${line}`);
    }
  }

  // A fault of the ledger reaches the user from the wait for the run, and must not end the process here.
  const timer = setInterval(attempt, TICK_MS, show);
  ring([runs.get(runId)]);
  return {
    close(): void {
      clearInterval(timer);
      prompt?.close();
      prompt = undefined;
      attempt(show);
      frame?.done();
    },
  };
}
