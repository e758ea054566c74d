import { Bill, USUAL_CACHE } from "./cache.ts";
import { type Cut, Cutter } from "./cutter.ts";
import type { Exchange } from "./exchanges.ts";
import type { FoldLimits } from "./limits.ts";
import { blocksOf } from "./messages.ts";
import { CHARS_PER_TOKEN } from "./size.ts";

/** As shares of the ceiling: how much growth prompts a new look, and how much a cut must gain to be worth a broken cache. */
const LOOK_EVERY = 0.02;
const LEAST_GAIN = 0.1;
/** Beside the broken cache, a cut costs this share of its size, because the agent reads some of what was folded again. */
const REREADING = 0.46;

export interface FoldHistory {
  /** The latest cut. */
  cut?: Cut;
  cuts: number;
  /** The size of the latest request, and what it would be without folding. */
  size: number;
  wholeSize: number;
  /** The input of all requests so far, in characters at the plain price, and the same without folding. */
  cost: number;
  wholeCost: number;
}

/**
 * Goes through the history as it grew, and makes each cut from what was known then. So a cut never moves when messages
 * are added, and nothing has to be remembered between requests.
 *
 * A cut is made at the ceiling, or sooner once carrying what it would fold has cost as much as the cut will.
 */
export function foldHistoryOf(exchanges: readonly Exchange[], limits: FoldLimits): FoldHistory {
  const { cache = USUAL_CACHE } = limits;
  const cutter = new Cutter(exchanges, limits);
  const [sent, whole] = [new Bill(cache), new Bill(cache)];
  const ceiling = limits.foldBy * CHARS_PER_TOKEN;
  let latest: Cut | undefined;
  let cuts = 0;
  let nextLook = limits.keepRecent * CHARS_PER_TOKEN;
  let lastLook = 0;
  let requests = 0;
  let wasted = 0;

  function look(): void {
    const cut = cutter.cut();
    const requestsSince = requests - lastLook;
    lastLook = requests;
    nextLook = whole.size + ceiling * LOOK_EVERY;
    if (!cut) return;
    const gain = sent.size - cut.size;
    const uncachedEnd = Math.min(sent.uncachedEnd, cut.size - cut.lasting);
    const uncachedGain = sent.uncachedEnd - uncachedEnd;
    wasted += Math.max(0, uncachedGain + (gain - uncachedGain) * cache.cached) * requestsSince;
    if (gain < ceiling * LEAST_GAIN) return;
    const price = (cut.size - uncachedEnd) * (cache.written - cache.cached) + cut.size * REREADING;
    if (sent.size <= ceiling && wasted < price) return;
    latest = cut;
    cuts++;
    sent.cutTo(cut.size, uncachedEnd);
    wasted = 0;
  }

  for (let index = 0; index < exchanges.length; index++) {
    const exchange = exchanges[index] as Exchange;
    cutter.note(exchange);
    if (exchange.kind === "reply") {
      const blocks = exchange.messages.reduce((sum, message) => sum + blocksOf(message).length, exchange.calls.length);
      sent.addReply(exchange.size, blocks);
      whole.addReply(exchange.size, blocks);
      requests++;
    } else {
      sent.addUserText(exchange.size);
      whole.addUserText(exchange.size);
    }
    if (sent.size > ceiling || whole.size >= nextLook) look();
    if (exchanges[index + 1]?.kind === "said") continue;
    sent.send();
    whole.send();
  }
  return { cut: latest, cuts, size: sent.size, wholeSize: whole.size, cost: sent.cost, wholeCost: whole.cost };
}
