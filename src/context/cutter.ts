import { isReport } from "./calls.ts";
import type { Exchange, ModelReply, Output } from "./exchanges.ts";
import type { FoldLimits } from "./limits.ts";
import { blocksOf, isThinking } from "./messages.ts";
import { BLOCK_ENVELOPE, CHARS_PER_TOKEN, STUB_SIZE, sizeOf } from "./size.ts";
import { lastingBlock } from "./stubs.ts";
import { type KnownText, WorkingSet } from "./working-set.ts";

/** The most that each kind of old material may take, as a share of the size by which a history is folded. */
const SHARE = { filesInUse: 0.5, lastEdits: 0.05, lastEditsOfOneFile: 0.0075, reports: 0.015, record: 0.02, all: 0.8 };
const LEAST_RECORD = 2_500;
const MOST_REPORTS = 8;

export interface Cut {
  /** The index of the first exchange that is sent as it is. */
  recent: number;
  /** The earlier exchanges that stay, and those of their large outputs that do. */
  kept: Set<Exchange | Output>;
  recordRoom: number;
  /** The size of the request that it was made for. */
  size: number;
  /** Of that, what is left of the folded exchanges, and the record. */
  lasting: number;
}

/** Is told the exchanges one by one, and can say at any point what a cut would keep. */
export class Cutter {
  readonly #steps: readonly Exchange[];
  readonly #ceiling: number;
  readonly #recentRoom: number;
  readonly #work = new WorkingSet();
  /** The latest answers, subagent results, skills and attachments, newest first. */
  readonly #reports: { exchange: Exchange; outputs: Output[] }[] = [];
  /** For each exchange, what is left of those before it when they are folded. */
  readonly #residues: number[] = [];
  #residue = 0;
  #end = 0;
  #recent = -1;
  #lastReply = -1;
  /** The first reply of the present turn, where it holds reasoning. Providers check that a turn opens with it. */
  #opener?: ModelReply;

  constructor(exchanges: readonly Exchange[], { foldBy, keepRecent }: FoldLimits) {
    this.#steps = exchanges;
    this.#ceiling = foldBy * CHARS_PER_TOKEN;
    this.#recentRoom = keepRecent * CHARS_PER_TOKEN;
  }

  note(exchange: Exchange): void {
    const index = this.#residues.push(this.#residue) - 1;
    const residue = residueOf(exchange);
    this.#residue += residue;
    this.#end = exchange.start + exchange.size;
    if (
      residue < exchange.size &&
      (exchange.kind === "said" || exchange.calls.length === 0 || exchange.calls.some(isReport))
    ) {
      const outputs = exchange.kind === "said" ? [] : exchange.calls.filter(isReport).flatMap((call) => call.outputs);
      if (this.#reports.unshift({ exchange, outputs }) > MOST_REPORTS) this.#reports.pop();
    }
    if (exchange.kind === "said") return;
    if (this.#steps[index - 1]?.kind !== "reply")
      this.#opener = exchange.messages.flatMap(blocksOf).some(isThinking) ? exchange : undefined;
    this.#lastReply = index;
    this.#work.note(exchange);
  }

  cut(): Cut | undefined {
    if (this.#lastReply === -1) return undefined;
    const recent = this.#findRecent();
    const { start } = this.#steps[recent] as Exchange;
    const share = (part: keyof typeof SHARE) => this.#ceiling * SHARE[part];
    const recordRoom = Math.max(LEAST_RECORD, Math.round(share("record")));
    const kept: Cut["kept"] = new Set();
    const lasting = (this.#residues[recent] as number) + recordRoom;
    let size = this.#end - start + lasting;

    const upTo = (part: keyof typeof SHARE) => Math.min(size + share(part), share("all"));
    const keep = (exchange: Exchange, outputs: readonly Output[], limit: number) => {
      if (exchange.start >= start || (exchange.kind === "reply" && exchange.isPinned)) return true;
      let extra = kept.has(exchange) ? 0 : exchange.size - exchange.excess - residueOf(exchange);
      for (const output of outputs) if (!kept.has(output)) extra += output.excess;
      if (extra > 0 && size + extra > limit) return false;
      size += extra;
      kept.add(exchange);
      for (const output of outputs) kept.add(output);
      return true;
    };
    // Newest first, and no further than the first that does not fit: older text without it would be out of date.
    const keepAll = (pieces: readonly KnownText[], limit: number) => {
      for (const { reply, outputs } of pieces) if (!keep(reply, outputs, limit)) return;
    };

    if (this.#opener) keep(this.#opener, [], Number.POSITIVE_INFINITY);
    let limit = upTo("filesInUse");
    for (const pieces of this.#work.inUseSince(this.#end - this.#recentRoom)) keepAll(pieces, limit);
    limit = upTo("reports");
    for (const { exchange, outputs } of this.#reports) keep(exchange, outputs, limit);
    // An agent often returns to the lines that it last changed, and they are cheap to keep.
    limit = upTo("lastEdits");
    const perFile = share("lastEditsOfOneFile");
    for (const { pieces, isChanged } of this.#work.files) {
      if (size + perFile > limit) break;
      if (isChanged) keepAll(pieces, size + perFile);
    }
    return { recent, kept, recordRoom, size, lasting };
  }

  /** The earliest reply from which on the history fits in the recent part. Never past the latest, which is unread. */
  #findRecent(): number {
    for (; this.#recent < this.#lastReply; this.#recent++) {
      const exchange = this.#steps[this.#recent];
      if (exchange?.kind === "reply" && this.#end - exchange.start <= this.#recentRoom) break;
    }
    return this.#recent;
  }
}

/** What is left of an exchange when it is folded. */
function residueOf(exchange: Exchange): number {
  if (exchange.kind === "reply") return exchange.isPinned ? exchange.size : exchange.calls.length === 0 ? STUB_SIZE : 0;
  const block = lastingBlock(exchange.block);
  return block === exchange.block ? exchange.size : BLOCK_ENVELOPE + sizeOf(block);
}
