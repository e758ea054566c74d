/** How a provider bills a history that is sent again. Prices are for a token, where a plain one costs 1. */
export interface CachePrices {
  /** Of a token that is read from the cache, and of one that is written to it. */
  cached: number;
  written: number;
  /** Whether only what comes up to the last user text is cached, and no result after it. */
  endsAtUserText: boolean;
}

export const USUAL_CACHE: CachePrices = { cached: 0.1, written: 1.25, endsAtUserText: false };
/** A provider looks no further back from a mark for an earlier one. */
const LOOK_BACK_BLOCKS = 20;

/** Adds up what the requests of a growing history cost. */
export class Bill {
  /** Of the latest request, and of its end that the cache does not reach. */
  size = 0;
  uncachedEnd = 0;
  /** In characters at the plain price. */
  cost = 0;
  readonly #cache: CachePrices;
  #stored = 0;
  #blocksSinceMark = 0;

  constructor(cache: CachePrices) {
    this.#cache = cache;
  }

  addReply(size: number, blocks: number): void {
    this.size += size;
    if (!this.#cache.endsAtUserText) return;
    this.uncachedEnd += size;
    this.#blocksSinceMark += blocks;
  }

  addUserText(size: number): void {
    this.size += size;
    if (this.#blocksSinceMark >= LOOK_BACK_BLOCKS) this.#stored = 0;
    this.uncachedEnd = this.#blocksSinceMark = 0;
  }

  cutTo(size: number, uncachedEnd: number): void {
    this.size = size;
    this.uncachedEnd = uncachedEnd;
    this.#stored = 0;
  }

  send(): void {
    const { cached, written } = this.#cache;
    const marked = this.size - this.uncachedEnd;
    this.cost += this.#stored * cached + (marked - this.#stored) * written + this.uncachedEnd;
    this.#stored = marked;
  }
}
