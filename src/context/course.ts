import { type Cut, Cutter } from "./cutter.ts";
import type { Limits } from "./limits.ts";
import { CHARS_PER_TOKEN } from "./size.ts";
import type { Step } from "./steps.ts";

/** What a token costs when it is read from the prompt cache and when it is written to it, where a plain one costs 1. */
export const PRICE = { cached: 0.1, written: 1.25 };
/** As shares of the ceiling: how much growth prompts a new look, and how much a cut must gain to be worth a broken cache. */
const LOOK_EVERY = 0.02;
const LEAST_GAIN = 0.1;
/** A cut costs more than the broken cache, because the agent reads some of what was folded again. */
const WITH_REREADING = 1.4;

export interface Course {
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
export function courseOf(steps: readonly Step[], limits: Limits): Course {
  const cutter = new Cutter(steps, limits);
  const course: Course = { cuts: 0, size: 0, wholeSize: 0, cost: 0, wholeCost: 0 };
  const ceiling = limits.foldBy * CHARS_PER_TOKEN;
  let nextLook = limits.keepRecent * CHARS_PER_TOKEN;
  let lastLook = 0;
  let requests = 0;
  let wasted = 0;
  let cached = 0;
  let wholeCached = 0;

  function look(): void {
    const cut = cutter.cut();
    const gain = cut ? course.size - cut.size : 0;
    wasted += Math.max(0, gain) * PRICE.cached * (requests - lastLook);
    lastLook = requests;
    nextLook = course.wholeSize + ceiling * LOOK_EVERY;
    if (!cut || gain < ceiling * LEAST_GAIN) return;
    if (course.size <= ceiling && wasted < cut.size * (PRICE.written - PRICE.cached) * WITH_REREADING) return;
    course.cut = cut;
    course.cuts++;
    course.size = cut.size;
    cached = wasted = 0;
  }

  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] as Step;
    cutter.note(step);
    course.size += step.size;
    course.wholeSize += step.size;
    if (step.kind === "reply") requests++;
    if (course.size > ceiling || course.wholeSize >= nextLook) look();
    if (steps[index + 1]?.kind === "said") continue;
    course.cost += cached * PRICE.cached + (course.size - cached) * PRICE.written;
    course.wholeCost += wholeCached * PRICE.cached + (course.wholeSize - wholeCached) * PRICE.written;
    cached = course.size;
    wholeCached = course.wholeSize;
  }
  return course;
}
